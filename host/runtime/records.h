// What an operator's code has registered, and the two questions that the program answers from it.
#pragma once
#include <optional>

#include "register/op_def.h"

namespace vfjit {
// The data types or the formats of a port.
struct Choices {
    std::vector<int> items;
    // Whether each item goes with every variant, and not with one.
    bool is_crossed = false;
    // The input that has the same ones.
    std::string leader;
};

struct Port {
    std::string name;
    ops::Option presence = ops::REQUIRED;
    Choices types, formats;
    bool is_read_by_tiling = false, has_computed_shape = false;
    std::vector<double> initial;
};

struct Attribute {
    std::string name, kind = "int", json = "0";
    int depth = 0;
    bool has_default = false;
};

// Builders point to the ports and the attributes, so these never move. Like all records, they are never freed.
struct Config {
    std::vector<Port*> inputs, outputs;
    std::string file, entry;
};

struct Definition : Config {
    std::string name;
    std::vector<Attribute*> attributes;
    Config card;
    gert::OpImplRegisterV2::TilingKernelFunc tiling = nullptr;
};

struct Implementation {
    gert::OpImplRegisterV2::TilingKernelFunc tiling = nullptr;
    gert::OpImplRegisterV2::TilingParseFunc parse = nullptr;
    void* (*make_info)() = nullptr;
    // A bit for each input or output.
    uint64_t read_inputs = 0, computed_outputs = 0, nullable_outputs = 0;
    std::vector<const char*> private_names;
    std::vector<const void*> private_values;
};

inline bool HasBit(uint64_t bits, size_t index) { return index < 64 && (bits >> index & 1); }

// Each has the ports of its configuration for this card.
std::vector<Definition*> Definitions();
Implementation& ImplementationOf(const std::string& type);

// An attribute's value or list, laid out as `RuntimeAttrs` gives it.
const void* Kept(const void* bytes, size_t count);
const void* KeptList(const void* items, size_t width, size_t count);

std::string JsonText(const std::string& text);
std::string JsonNumber(double number, bool is_float);

std::string Describe();
std::string Tile();

// Logs `why`, and ends the program as a tiling that fails does.
[[noreturn]] void Refuse(const std::string& why);
}
