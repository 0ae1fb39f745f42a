// A block of a mixed kernel has a cube core and one or two vector cores. The runtime counts the vector cores.

//:: AscendC

//: GetBlockIdx GetBlockNum GetSubBlockIdx GetSubBlockNum GetTaskRatio GetTaskRation
int64_t GetBlockIdx() { return __block_index(); }
int64_t GetBlockNum() { return __block_count() / __sub_blocks(); }
int64_t GetSubBlockIdx() { return __block_index() % __sub_blocks(); }
int64_t GetSubBlockNum() { return __sub_blocks(); }
int64_t GetTaskRatio() { return __sub_blocks(); }
int64_t GetTaskRation() { return __sub_blocks(); }

//: __state_task
template <KernelMetaType type> void __state_task(bool applies, bool is_default) {
    constexpr bool is_cube_only = type == KERNEL_TYPE_AIC_ONLY || type == KERNEL_TYPE_MIX_AIC_1_0;
    constexpr bool is_mixed = type == KERNEL_TYPE_MIX_AIC_1_1 || type == KERNEL_TYPE_MIX_AIC_1_2;
    if (applies && type <= KERNEL_TYPE_MIX_AIC_1_2)
        __task_type(is_cube_only || is_mixed, is_cube_only ? 0 : 1 + (type == KERNEL_TYPE_MIX_AIC_1_2), is_default);
}
