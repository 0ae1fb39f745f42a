// Reports for the framework, which are logged here.
#pragma once
#include <vector>

#include <vfjit/log.h>

namespace vfjit {
void Report(const char* code, const std::vector<const char*>& keys = {}, const std::vector<const char*>& values = {});
}

#define REPORT_INNER_ERR_MSG(code, ...) ::vfjit::Log(DLOG_ERROR, "", __VA_ARGS__)
#define REPORT_PREDEFINED_ERR_MSG(...) ::vfjit::Report(__VA_ARGS__)
