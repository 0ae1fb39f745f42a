// The prototypes of a graph's operators. A definition says the same, so they are dropped.
#pragma once
#include "../vfjit/ignored.h"
#include "operator.h"

namespace vfjit {
struct Prototype {
    VFJIT_IGNORED(Next)
};
}

#define REG_OP(type) static ::vfjit::Prototype VFJIT_FRESH_NAME = ::vfjit::Prototype()
#define INPUT(name, ...) Next()
#define OPTIONAL_INPUT(name, ...) Next()
#define DYNAMIC_INPUT(name, ...) Next()
#define OUTPUT(name, ...) Next()
#define DYNAMIC_OUTPUT(name, ...) Next()
#define ATTR(name, ...) Next()
#define REQUIRED_ATTR(name, ...) Next()
#define DATATYPE(name, ...) Next()
#define GRAPH(name) Next()
#define DYNAMIC_GRAPH(name) Next()
#define OP_END_FACTORY_REG(type) Next();
