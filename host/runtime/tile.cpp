// Answers `tile`.
#include "platform/platform_infos_def.h"
#include "records.h"

namespace vfjit {
namespace {
constexpr size_t TILING_CAPACITY = 2 << 20;

std::string Word() {
    std::string word;
    if (!(std::cin >> word)) Refuse("the request ends early");
    return word;
}

int64_t Integer() { return strtoll(Word().c_str(), nullptr, 10); }

std::string Bytes(const std::string& word) {
    const auto digit = [&](size_t at) { return word[at] <= '9' ? word[at] - '0' : word[at] - 'a' + 10; };
    std::string bytes;
    for (size_t at = 1; at + 1 < word.size(); at += 2) bytes += char(digit(at) << 4 | digit(at + 1));
    return bytes;
}

ge::Format ReadLayout(gert::Shape& shape) {
    const auto format = ge::Format(Integer());
    const size_t rank = Integer();
    if (rank > gert::Shape::kMaxDimNum) Refuse("a tensor has at most 25 axes");
    for (size_t axis = 0; axis < rank; axis++) shape.AppendDim(Integer());
    return format;
}

gert::Tensor ReadTensor() {
    const auto type = ge::DataType(Integer());
    gert::StorageShape shape;
    const ge::Format stored = ReadLayout(shape.MutableStorageShape()), origin = ReadLayout(shape.MutableOriginShape());
    const std::string word = Word(), bytes = Bytes(word);
    void* address = word == "-" ? nullptr : const_cast<void*>(Kept(bytes.data(), bytes.size()));
    return {shape, {origin, stored, {}}, address ? gert::kOnHost : gert::kOnDeviceHbm, type, address};
}

// A nullable port that is left out keeps its index.
void ReadSide(Side& side, size_t ports, uint64_t nullable) {
    for (size_t port = 0; port < ports; port++) {
        const size_t start = side.tensors.size(), count = Integer();
        for (size_t item = 0; item < count; item++) side.tensors.push_back(ReadTensor());
        if (count == 0 && HasBit(nullable, port)) side.tensors.emplace_back().SetExist(false);
        side.ports.push_back({uint32_t(start), uint32_t(side.tensors.size() - start)});
    }
}

const void* ReadAttribute(const std::string& kind, int depth) {
    if (depth == 0 && kind == "string") {
        const std::string text = Bytes(Word());
        return Kept(text.data(), text.size());
    }
    const int64_t first = Integer();
    if (depth == 0) return Kept(&first, sizeof first);
    const size_t width = depth > 1 ? sizeof(void*) : kind == "bool" ? 1 : kind == "float" ? 4 : 8;
    std::string items;
    for (int64_t at = 0; at < first; at++) {
        const void* item = ReadAttribute(kind, depth - 1);
        items.append(static_cast<const char*>(depth > 1 ? &item : item), width);
    }
    return KeptList(items.data(), width, first);
}

const Definition& DefinitionOf(const std::string& name) {
    for (const Definition* definition : Definitions()) {
        if (definition->name == name) return *definition;
    }
    Refuse("`" + name + "` is not defined");
}

std::string Answer(gert::TilingContext& context) {
    const gert::TilingData& data = *context.GetRawTilingData();
    if (data.GetDataSize() > TILING_CAPACITY) Refuse("the tiling data is larger than its buffer of 2 MiB");
    // A kernel takes one workspace.
    const size_t workspace = context.GetWorkspaceNum() ? *context.GetWorkspaceSizes(1) : 0;
    std::string json = "{\"key\":" + std::to_string(context.GetTilingKey());
    json += ",\"blocks\":" + std::to_string(context.GetBlockDim()) + ",\"workspace\":" + std::to_string(workspace);
    json += ",\"data\":\"";
    for (size_t at = 0; at < data.GetDataSize(); at++) {
        const uint8_t byte = static_cast<const uint8_t*>(data.GetData())[at];
        for (int digit : {byte >> 4, byte & 15}) json += "0123456789abcdef"[digit];
    }
    return json + "\"}";
}
}

std::string Tile() {
    const Definition& definition = DefinitionOf(Bytes(Word()));
    Implementation implementation = ImplementationOf(definition.name);
    if (!implementation.tiling) implementation.tiling = definition.tiling;
    if (!implementation.tiling) implementation = ImplementationOf("DefaultImpl");
    if (!implementation.tiling) Unmodelled("a tiling, and its host code registers none for this card");

    const uint32_t cores = Integer();
    fe::PlatFormInfos* platform = MakePlatform(cores, Integer());
    gert::ComputeNodeInfo node;
    node.type = definition.name.c_str();
    ReadSide(node.inputs, definition.inputs.size(), 0);
    ReadSide(node.outputs, definition.outputs.size(), implementation.nullable_outputs);
    std::vector<const void*>& values = node.attributes.values;
    for (const Attribute* it : definition.attributes) values.push_back(ReadAttribute(it->kind, it->depth));
    for (const void* value : implementation.private_values) values.push_back(value);

    void* info = implementation.make_info ? implementation.make_info() : nullptr;
    gert::TilingParseContext parse(&node, platform, info);
    if (implementation.parse && implementation.parse(&parse) != ge::GRAPH_SUCCESS) {
        Refuse("the function that `TilingParse` names fails");
    }
    gert::TilingContext context(&node, platform, info);
    context.GetRawTilingData()->Init(TILING_CAPACITY, calloc(TILING_CAPACITY, 1));
    if (implementation.tiling(&context) != ge::GRAPH_SUCCESS) Refuse("");
    return Answer(context);
}
}
