//: CeilDiv FloorDiv CeilAlign FloorAlign GetVRegSize GetUbBlockSize
using ops::CeilAlign;
using ops::CeilDiv;
using ops::FloorAlign;
using ops::FloorDiv;
using platform::GetUbBlockSize;
using platform::GetVRegSize;
