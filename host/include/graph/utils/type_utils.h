// The names of data types and formats.
#pragma once
#include "../ascend_string.h"

namespace ge {
class TypeUtils {
public:
    static std::string DataTypeToSerialString(DataType type);
    static DataType SerialStringToDataType(const std::string& name);
    static std::string FormatToSerialString(Format format);
    static Format SerialStringToFormat(const std::string& name);
    static Format DataFormatToFormat(const std::string& name);
    static bool GetDataTypeLength(DataType type, uint32_t& length);

    static AscendString DataTypeToAscendString(const DataType& type) { return DataTypeToSerialString(type).c_str(); }
    static DataType AscendStringToDataType(const AscendString& it) { return SerialStringToDataType(it.GetString()); }
    static AscendString FormatToAscendString(const Format& format) { return FormatToSerialString(format).c_str(); }
    static Format AscendStringToFormat(const AscendString& name) { return SerialStringToFormat(name.GetString()); }
    static Format DataFormatToFormat(const AscendString& it) { return DataFormatToFormat(std::string(it.GetString())); }
};
}
