#pragma once
#include <dlog_pub.h>
