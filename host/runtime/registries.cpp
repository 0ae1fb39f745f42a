// The bodies of the builders, which fill the records.
#include "records.h"

namespace vfjit {
namespace {
struct Added {
    const char* type;
    ops::OpDef (*define)(const char*);
    const char* soc;
    ops::OpAICoreConfig (*configure)();
};

std::vector<Added>& AllAdded() {
    static std::vector<Added> all;
    return all;
}

template <class Record> Record* Named(std::vector<Record*>& records, const std::string& name) {
    for (Record* record : records) {
        if (record->name == name) return record;
    }
    records.push_back(new Record{name});
    return records.back();
}

// A card's port replaces the general one, but for the lists and the dependency that it leaves out.
void Override(std::vector<Port*>& ports, const std::vector<Port*>& changes) {
    for (const Port* change : changes) {
        Port &port = *Named(ports, change->name), merged = *change;
        for (auto choices : {&Port::types, &Port::formats}) {
            if ((merged.*choices).items.empty() && (merged.*choices).leader.empty()) merged.*choices = port.*choices;
        }
        merged.is_read_by_tiling |= port.is_read_by_tiling;
        port = merged;
    }
}

template <class Enum> void Choose(Choices& choices, const std::vector<Enum>& items, bool is_crossed) {
    choices.items.clear();
    for (size_t at = 0; at < items.size(); at++) choices.items.push_back(items[at]);
    choices.is_crossed = is_crossed;
}

std::string Json(bool value) { return value ? "true" : "false"; }
std::string Json(int64_t value) { return std::to_string(value); }
std::string Json(float value) { return JsonNumber(value, true); }
std::string Json(const char* value) { return JsonText(value ? value : ""); }
template <class T> std::string Json(const std::vector<T>& items) {
    std::string json = "[";
    for (size_t at = 0; at < items.size(); at++) json += (at ? "," : "") + Json(items[at]);
    return json + "]";
}

uint64_t Bits(std::initializer_list<int32_t> indices) {
    uint64_t bits = 0;
    for (uint32_t index : indices) bits |= index < 64 ? uint64_t(1) << index : 0;
    return bits;
}

void AddPrivate(Implementation& record, const char* name, const void* value) {
    for (const char* known : record.private_names) {
        if (strcmp(known, name) == 0) return;
    }
    record.private_names.push_back(strdup(name));
    record.private_values.push_back(value);
}
}

int AddOperator(const char* type, ops::OpDef (*define)(const char*)) { return AllAdded().push_back({type, define}), 0; }

int AddConfig(const char* type, const char* soc, ops::OpAICoreConfig (*configure)()) {
    return AllAdded().push_back({type, nullptr, soc, configure}), 0;
}

std::vector<Definition*> Definitions() {
    std::vector<Definition*> all;
    for (const Added& added : AllAdded()) {
        if (!added.define) continue;
        Definition* definition = added.define(added.type).AICore().definition;
        Override(definition->inputs, definition->card.inputs);
        Override(definition->outputs, definition->card.outputs);
        all.push_back(definition);
    }
    return all;
}

Implementation& ImplementationOf(const std::string& type) {
    struct Entry {
        std::string name;
        Implementation record;
    };
    static std::vector<Entry*> all;
    return Named(all, type)->record;
}

const void* Kept(const void* bytes, size_t count) {
    // The zeros after it end a text, and let a tiling read a narrow value as a wider one.
    return memcpy(new char[count + 8](), bytes, count);
}

const void* KeptList(const void* items, size_t width, size_t count) {
    // A tiling may take the items for wider ones, here too.
    auto* list = reinterpret_cast<gert::ContinuousVector*>(new char[sizeof(gert::ContinuousVector) + 8 * count]());
    list->Init(count);
    list->SetSize(count);
    if (count) memcpy(list->MutableData(), items, width * count);
    return list;
}
}

using namespace vfjit;

namespace gert {
using Register = OpImplRegisterV2;

// A folder may hold a tiling for each kind of card, of which the SDK would build one.
Register::OpImplRegisterV2(const char* type, const char* file)
    : record_(&ImplementationOf(type)), is_for_this_card_(strstr(file, "arch35")) {}

Register& Register::Tiling(TilingKernelFunc tiling, size_t) {
    if (!record_->tiling || is_for_this_card_) record_->tiling = tiling;
    return *this;
}

Register& Register::Parse(TilingParseFunc parse, void* (*make_info)()) {
    if (!record_->parse || is_for_this_card_) record_->parse = parse, record_->make_info = make_info;
    return *this;
}

Register& Register::InputsDataDependency(Indices inputs) { return record_->read_inputs |= Bits(inputs), *this; }
Register& Register::OutputShapeDependOnCompute(Indices it) { return record_->computed_outputs |= Bits(it), *this; }
Register& Register::NullableOutputs(Indices outputs) { return record_->nullable_outputs |= Bits(outputs), *this; }

#define PRIVATE(Type, kept) \
    Register& Register::PrivateAttr(const char* name, Type value) { return AddPrivate(*record_, name, kept), *this; }
PRIVATE(bool, Kept(&value, sizeof value))
PRIVATE(int64_t, Kept(&value, sizeof value))
PRIVATE(float, Kept(&value, sizeof value))
PRIVATE(const char*, Kept(value, strlen(value)))
PRIVATE(const std::vector<int64_t>&, KeptList(value.data(), sizeof value[0], value.size()))
PRIVATE(const std::vector<float>&, KeptList(value.data(), sizeof value[0], value.size()))
}

namespace ops {
using Param = OpParamDef;

Param& Param::ParamType(Option presence) { return port_->presence = presence, *this; }
Param& Param::DataType(const std::vector<ge::DataType>& all) { return Choose(port_->types, all, false), *this; }
Param& Param::DataTypeList(const std::vector<ge::DataType>& all) { return Choose(port_->types, all, true), *this; }
Param& Param::Format(const std::vector<ge::Format>& all) { return Choose(port_->formats, all, false), *this; }
Param& Param::FormatList(const std::vector<ge::Format>& all) { return Choose(port_->formats, all, true), *this; }
Param& Param::OutputShapeDependOnCompute() { return port_->has_computed_shape = true, *this; }
Param& Param::InitValue(const ScalarVar& value) { return port_->initial = {value.number}, *this; }

Param& Param::InitValue(uint64_t value) {
    // The SDK documents this form for 0 only.
    return port_->initial = {double(value)}, *this;
}

Param& Param::InitValue(const std::vector<ScalarVar>& values) {
    port_->initial.clear();
    for (const ScalarVar& value : values) port_->initial.push_back(value.number);
    return *this;
}

Param& Param::Follow(const char* input, FollowType what) {
    if (what == FollowType::ALL || what == FollowType::DTYPE) port_->types.leader = input;
    if (what == FollowType::ALL || what == FollowType::FORMAT) port_->formats.leader = input;
    return *this;
}

Param& Param::ValueDepend(Option option, DependScope) {
    return port_->is_read_by_tiling = option == REQUIRED || option == OPTIONAL, *this;
}

OpAttrDef& OpAttrDef::AttrType(Option presence) { return attribute_->has_default |= presence == OPTIONAL, *this; }

OpAttrDef& OpAttrDef::Holds(const char* kind, int depth, const std::string& json, bool is_given) {
    *attribute_ = {attribute_->name, kind, json, depth, attribute_->has_default || is_given};
    return *this;
}

#define KIND(Name, Type, kind, depth, empty) \
    OpAttrDef& OpAttrDef::Name() { return Holds(kind, depth, empty, false); } \
    OpAttrDef& OpAttrDef::Name(Type value) { return Holds(kind, depth, Json(value), true); }
KIND(Bool, bool, "bool", 0, "false")
KIND(Int, int64_t, "int", 0, "0")
KIND(Float, float, "float", 0, "0")
KIND(String, const char*, "string", 0, "\"\"")
KIND(ListBool, const std::vector<bool>&, "bool", 1, "[]")
KIND(ListInt, const std::vector<int64_t>&, "int", 1, "[]")
KIND(ListFloat, const std::vector<float>&, "float", 1, "[]")
KIND(ListListInt, const std::vector<std::vector<int64_t>>&, "int", 2, "[]")

OpAICoreConfig::OpAICoreConfig(const char*) : config_(new Config) {}
OpAICoreConfig::OpAICoreConfig(const OpAICoreConfig& other) { *this = other; }

OpAICoreConfig& OpAICoreConfig::operator=(const OpAICoreConfig& other) {
    config_ = new Config(*other.config_);
    for (Port*& port : config_->inputs) port = new Port(*port);
    for (Port*& port : config_->outputs) port = new Port(*port);
    return *this;
}

Param& OpAICoreConfig::Input(const char* name) { return *new Param(Named(config_->inputs, name)); }
Param& OpAICoreConfig::Output(const char* name) { return *new Param(Named(config_->outputs, name)); }

OpAICoreConfig& OpAICoreConfig::ExtendCfgInfo(const char* key, const char* value) {
    if (strcmp(key, "opFile.value") == 0) config_->file = value;
    if (strcmp(key, "opInterface.value") == 0) config_->entry = value;
    return *this;
}

OpAICoreDef& OpAICoreDef::SetTiling(gert::OpImplRegisterV2::TilingKernelFunc tiling) {
    return definition->tiling = tiling, *this;
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, const OpAICoreConfig& config) {
    // The second is the card's earlier name.
    const bool is_this_card = strcmp(soc, "ascend950") == 0 || strcmp(soc, "ascend910_95") == 0;
    if (is_this_card) definition->card = *OpAICoreConfig(config).config_;
    return *this;
}

OpDef::OpDef(const char* type) : core_{new Definition} {
    core_.definition->name = type;
    for (const Added& added : AllAdded()) {
        if (added.configure && strcmp(added.type, type) == 0) core_.AddConfig(added.soc, added.configure());
    }
}

Param& OpDef::Input(const char* name) { return *new Param(Named(core_.definition->inputs, name)); }
Param& OpDef::Output(const char* name) { return *new Param(Named(core_.definition->outputs, name)); }
OpAttrDef& OpDef::Attr(const char* name) { return *new OpAttrDef(Named(core_.definition->attributes, name)); }
}
