#include "op_def.h"
