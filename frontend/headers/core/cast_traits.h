// The traits of casts that the basic API declares for itself, and that libraries and operators use too.

//:: AscendC

//: __zeroing_trait
// `layout` and `saturation` are -1 where they are not given.
constexpr Reg::CastTrait __zeroing_trait(int layout, int saturation, RoundMode rounding = RoundMode::UNKNOWN) {
    return {(Reg::RegLayout)layout, (Reg::SatMode)saturation, Reg::MaskMergeMode::ZEROING, rounding};
}

//: layoutZMrgZ layoutZMrgZRndR layoutZMrgZRndA layoutZMrgZRndC layoutZMrgZRndF layoutZMrgZRndZ
constexpr Reg::CastTrait layoutZMrgZ = __zeroing_trait(0, -1);
constexpr Reg::CastTrait layoutZMrgZRndR = __zeroing_trait(0, -1, RoundMode::CAST_RINT);
constexpr Reg::CastTrait layoutZMrgZRndA = __zeroing_trait(0, -1, RoundMode::CAST_ROUND);
constexpr Reg::CastTrait layoutZMrgZRndC = __zeroing_trait(0, -1, RoundMode::CAST_CEIL);
constexpr Reg::CastTrait layoutZMrgZRndF = __zeroing_trait(0, -1, RoundMode::CAST_FLOOR);
constexpr Reg::CastTrait layoutZMrgZRndZ = __zeroing_trait(0, -1, RoundMode::CAST_TRUNC);

//: layoutZSatSMrgZ layoutZSatSMrgZRndR layoutZSatSMrgZRndA layoutZSatSMrgZRndH
constexpr Reg::CastTrait layoutZSatSMrgZ = __zeroing_trait(0, 1);
constexpr Reg::CastTrait layoutZSatSMrgZRndR = __zeroing_trait(0, 1, RoundMode::CAST_RINT);
constexpr Reg::CastTrait layoutZSatSMrgZRndA = __zeroing_trait(0, 1, RoundMode::CAST_ROUND);
constexpr Reg::CastTrait layoutZSatSMrgZRndH = __zeroing_trait(0, 1, RoundMode::CAST_HYBRID);

//: LayoutZMrgZRndRSatS LayoutZMrgZRndASatS LayoutZMrgZRndRSatNS LayoutZMrgZRndASatNS
constexpr Reg::CastTrait LayoutZMrgZRndRSatS = __zeroing_trait(0, 1, RoundMode::CAST_RINT);
constexpr Reg::CastTrait LayoutZMrgZRndASatS = __zeroing_trait(0, 1, RoundMode::CAST_ROUND);
constexpr Reg::CastTrait LayoutZMrgZRndRSatNS = __zeroing_trait(0, 0, RoundMode::CAST_RINT);
constexpr Reg::CastTrait LayoutZMrgZRndASatNS = __zeroing_trait(0, 0, RoundMode::CAST_ROUND);

//: MrgZRndR MrgZRndA MrgZRndF MrgZRndC MrgZRndZ
// Here and below, the vendor's F rounds up and its C down.
constexpr Reg::CastTrait MrgZRndR = __zeroing_trait(-1, -1, RoundMode::CAST_RINT);
constexpr Reg::CastTrait MrgZRndA = __zeroing_trait(-1, -1, RoundMode::CAST_ROUND);
constexpr Reg::CastTrait MrgZRndF = __zeroing_trait(-1, -1, RoundMode::CAST_CEIL);
constexpr Reg::CastTrait MrgZRndC = __zeroing_trait(-1, -1, RoundMode::CAST_FLOOR);
constexpr Reg::CastTrait MrgZRndZ = __zeroing_trait(-1, -1, RoundMode::CAST_TRUNC);

//: MrgZRndRSatS MrgZRndASatS MrgZRndFSatS MrgZRndCSatS MrgZRndZSatS MrgZRndRSatNS
constexpr Reg::CastTrait MrgZRndRSatS = __zeroing_trait(-1, 1, RoundMode::CAST_RINT);
constexpr Reg::CastTrait MrgZRndASatS = __zeroing_trait(-1, 1, RoundMode::CAST_ROUND);
constexpr Reg::CastTrait MrgZRndFSatS = __zeroing_trait(-1, 1, RoundMode::CAST_CEIL);
constexpr Reg::CastTrait MrgZRndCSatS = __zeroing_trait(-1, 1, RoundMode::CAST_FLOOR);
constexpr Reg::CastTrait MrgZRndZSatS = __zeroing_trait(-1, 1, RoundMode::CAST_TRUNC);
constexpr Reg::CastTrait MrgZRndRSatNS = __zeroing_trait(-1, 0, RoundMode::CAST_RINT);
