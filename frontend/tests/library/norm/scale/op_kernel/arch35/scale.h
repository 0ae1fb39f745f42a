#include "../inc/one.h"
#include "../../shared/two.h"

void Scale(const ScaleTiling* tiling, int (&spare)[ONE + RANK]) {}
