// As much of JSON as reads an Ascend C operator's compile information, which is an empty object. Operators look in it
// for the entries of other compilers, and find none. A value with any content is unmodelled.
#pragma once
#include <cstring>
#include <string>

#include <vfjit/unmodelled.h>

namespace nlohmann {
class json {
public:
    using exception = std::exception;
    using iterator = json*;
    using const_iterator = const json*;

    json() = default;
    json(std::nullptr_t) {}
    template <class T> json(const T&) { Content(); }
    static json object() { return parse("{}"); }
    template <class... Options> static json parse(const std::string& text, Options...) {
        if (text != "{}") Content();
        json parsed;
        parsed.is_object_ = true;
        return parsed;
    }
    std::string dump(int = -1) const { return is_object_ ? "{}" : "null"; }

    bool is_null() const { return !is_object_; }
    bool is_object() const { return is_object_; }
    bool is_array() const { return false; }
    bool is_string() const { return false; }
    bool is_boolean() const { return false; }
    bool is_number() const { return false; }
    bool is_number_integer() const { return false; }
    bool is_discarded() const { return false; }

    bool empty() const { return true; }
    size_t size() const { return 0; }
    iterator begin() const { return nullptr; }
    iterator end() const { return nullptr; }
    template <class Key> iterator find(const Key&) const { return nullptr; }
    template <class Key> bool contains(const Key&) const { return false; }
    template <class Key> size_t count(const Key&) const { return 0; }
    template <class T> T value(const std::string&, const T& fallback) const { return fallback; }
    std::string value(const std::string&, const char* fallback) const { return fallback; }
    template <class Key> json& operator[](const Key&) const {
        static json null;
        return null;
    }

    template <class Key> json& at(const Key&) const { Content(); }
    template <class T> T get() const { Content(); }
    template <class T> T& get_to(T&) const { Content(); }
    template <class T, class = std::enable_if_t<std::is_class_v<T> || std::is_arithmetic_v<T>>> operator T() const {
        Content();
    }
    json& operator=(const json& other) {
        // An entry that is set would have to be found again.
        if (this == &(*this)[0]) Content();
        is_object_ = other.is_object_;
        return *this;
    }

private:
    [[noreturn]] static void Content() { vfjit::Unmodelled("JSON that has content"); }

    bool is_object_ = false;
};
}  // namespace nlohmann
