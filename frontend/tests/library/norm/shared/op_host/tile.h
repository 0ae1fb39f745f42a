namespace optiling {
constexpr int AXES = 2;

BEGIN_TILING_DATA_DEF(Tile)
TILING_DATA_FIELD_DEF_ARR(int64_t, AXES, dims);
END_TILING_DATA_DEF;
}
