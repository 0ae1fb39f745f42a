// The graph's shapes and tensors. A tiling uses only `Shape`: the rest is declared so that graph code compiles.
#pragma once
#include <utility>

#include "ascend_string.h"

namespace ge {
class Shape {
public:
    Shape();
    explicit Shape(const std::vector<int64_t>& dims);
    size_t GetDimNum() const;
    int64_t GetDim(size_t index) const;
    graphStatus SetDim(size_t index, int64_t value);
    std::vector<int64_t> GetDims() const;
    int64_t GetShapeSize() const;

private:
    std::vector<int64_t> dims_;
};

class TensorDesc {
public:
    TensorDesc();
    explicit TensorDesc(Shape shape, Format format = FORMAT_ND, DataType type = DT_FLOAT);
    void Update(const Shape& shape, Format format = FORMAT_ND, DataType type = DT_FLOAT);
    Shape GetShape() const;
    Shape GetOriginShape() const;
    Format GetFormat() const;
    Format GetOriginFormat() const;
    DataType GetDataType() const;
    int64_t GetSize() const;
    int64_t GetRealDimCnt() const;
    std::string GetName() const;
    graphStatus GetName(AscendString& name) const;
    graphStatus GetShapeRange(std::vector<std::pair<int64_t, int64_t>>& range) const;
    void SetShape(const Shape& shape);
    void SetOriginShape(const Shape& shape);
    void SetFormat(Format format);
    void SetOriginFormat(Format format);
    void SetDataType(DataType type);
    void SetSize(int64_t size);
    void SetRealDimCnt(int64_t count);
    graphStatus SetShapeRange(const std::vector<std::pair<int64_t, int64_t>>& range);
};

class Tensor {
public:
    Tensor();
    explicit Tensor(const TensorDesc& desc);
    TensorDesc GetTensorDesc() const;
    DataType GetDataType() const;
    const uint8_t* GetData() const;
    uint8_t* GetData();
    size_t GetSize() const;
};
}
