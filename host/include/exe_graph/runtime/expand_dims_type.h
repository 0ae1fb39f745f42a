#include "storage_format.h"
