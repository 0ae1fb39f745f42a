// Answers `describe`.
#include "records.h"

namespace vfjit {
namespace {
constexpr size_t MOST_VARIANTS = 1 << 18;

// Gives every port one type and one format for each variant.
void SpellOutVariants(Definition& definition) {
    std::vector<Port*> ports = definition.inputs;
    for (Port* port : definition.outputs) ports.push_back(port);
    const auto each_own = [&](auto visit) {
        for (Port* port : ports) {
            for (Choices* choices : {&port->types, &port->formats}) {
                if (choices->leader.empty() && !choices->items.empty()) visit(*choices);
            }
        }
    };

    size_t rows = 1, crossings = 1;
    for (Port* port : ports) {
        if (port->formats.items.empty()) port->formats.items = {ge::FORMAT_ND};
    }
    each_own([&](const Choices& choices) {
        if (choices.is_crossed) crossings *= choices.items.size();
        else rows = std::max(rows, choices.items.size());
        if (rows * crossings > MOST_VARIANTS) Unmodelled("more than 262144 combinations of types and formats");
    });
    // A variant's number has the row as its highest digit, and then a digit for each crossed list.
    size_t period = crossings;
    each_own([&](Choices& choices) {
        const size_t count = choices.items.size(), step = choices.is_crossed ? period /= count : crossings;
        std::vector<int> items;
        for (size_t at = 0; at < rows * crossings; at++) items.push_back(choices.items[at / step % count]);
        choices.items = items;
    });

    // A leader may itself follow a later input.
    for (size_t round = 0; round < definition.inputs.size(); round++) {
        for (Port* port : ports) {
            for (const Port* input : definition.inputs) {
                if (port->types.leader == input->name) port->types.items = input->types.items;
                if (port->formats.leader == input->name) port->formats.items = input->formats.items;
            }
        }
    }
}

template <class T, class Write> std::string List(const std::vector<T>& items, Write write) {
    std::string json = "[";
    for (size_t at = 0; at < items.size(); at++) json += (at ? "," : "") + write(items[at], at);
    return json + "]";
}

std::string Object(std::initializer_list<std::pair<const char*, std::string>> fields) {
    std::string json;
    for (const auto& [name, value] : fields) json += (json.empty() ? "{" : ",") + JsonText(name) + ":" + value;
    return json + "}";
}

std::string Initial(const Port& port) {
    for (double value : port.initial) {
        if (value != port.initial[0] && !std::isnan(value)) Unmodelled("an `InitValue` that differs between types");
    }
    return port.initial.empty() ? "null" : JsonNumber(port.initial[0], false);
}

std::string Ports(const std::vector<Port*>& ports, uint64_t read, uint64_t computed) {
    return List(ports, [&](const Port* port, size_t index) {
        const auto number = [](int item, size_t) { return std::to_string(item); };
        const bool is_optional = port->presence == ops::OPTIONAL || port->presence == ops::VIRTUAL;
        return Object({
            {"name", JsonText(port->name)},
            {"presence", JsonText(port->presence == ops::DYNAMIC ? "list" : is_optional ? "optional" : "required")},
            {"types", List(port->types.items, number)},
            {"formats", List(port->formats.items, number)},
            {"is_read_by_tiling", port->is_read_by_tiling || HasBit(read, index) ? "true" : "false"},
            {"has_computed_shape", port->has_computed_shape || HasBit(computed, index) ? "true" : "false"},
            {"initial", Initial(*port)},
        });
    });
}

std::string Described(const Attribute* attribute, size_t) {
    return Object({
        {"name", JsonText(attribute->name)},
        {"kind", JsonText(attribute->kind)},
        {"depth", std::to_string(attribute->depth)},
        {"default", attribute->has_default ? attribute->json : "null"},
    });
}
}

std::string JsonText(const std::string& text) {
    std::string json = "\"";
    for (unsigned char letter : text) {
        char spelled[8];
        snprintf(spelled, sizeof spelled, letter < ' ' || letter == '"' || letter == '\\' ? "\\u%04x" : "%c", letter);
        json += spelled;
    }
    return json + "\"";
}

// The fewest digits that give it back. JSON has no infinity or NaN, so those are text.
std::string JsonNumber(double number, bool is_float) {
    char text[32];
    for (int digits = 6; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if ((is_float ? strtof(text, nullptr) : strtod(text, nullptr)) == number) break;
    }
    return std::isfinite(number) ? text : JsonText(text);
}

std::string Describe() {
    return List(Definitions(), [](Definition* definition, size_t) {
        SpellOutVariants(*definition);
        const Implementation& implementation = ImplementationOf(definition->name);
        const auto or_null = [](const std::string& text) { return text.empty() ? "null" : JsonText(text); };
        return Object({
            {"name", JsonText(definition->name)},
            {"file", or_null(definition->card.file)},
            {"entry", or_null(definition->card.entry)},
            {"inputs", Ports(definition->inputs, implementation.read_inputs, 0)},
            {"outputs", Ports(definition->outputs, 0, implementation.computed_outputs)},
            {"attributes", List(definition->attributes, Described)},
        });
    });
}
}
