#include "error_codes.h"
