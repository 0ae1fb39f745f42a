#include "register/tilingdata_base.h"

namespace optiling {
constexpr int AXES = 2;

BEGIN_TILING_DATA_DEF(Tile)
TILING_DATA_FIELD_DEF_ARR(int64_t, AXES, dims);
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(ScaleTiling)
TILING_DATA_FIELD_DEF(uint32_t, rows);
TILING_DATA_FIELD_DEF_STRUCT(Tile, tile);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(Scale, ScaleTiling)
}
