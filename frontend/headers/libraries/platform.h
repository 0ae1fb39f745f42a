//:: platform

//: GetVRegSize GetUbBlockSize
constexpr uint32_t GetVRegSize() { return 256; }
constexpr uint32_t GetUbBlockSize() { return 32; }
