// Traps, clocks and the marks of profilers. Time is not modelled.

//:: AscendC

//: Trap
void Trap() { __require<__Breach::assert>(false, "the kernel traps"); }

//: __ClockReads GetSystemCycle
// Each reading is one more than the last, so that a loop that waits for the clock ends.
struct __ClockReads : __Variable<0> {};
int64_t GetSystemCycle() {
    __set<__ClockReads>(__get<__ClockReads>() + 1);
    return __get<__ClockReads>();
}

//: GetProgramCounter
int64_t GetProgramCounter() { return __unmodelled("the program counter"), 0; }

//* MetricsProfStart MetricsProfStop
void $() {}

//: PrintTimeStamp
void PrintTimeStamp(uint32_t) {}

//: MarkStamp
template <pipe_t = PIPE_S> void MarkStamp(uint16_t) {}
template <pipe_t, uint16_t> void MarkStamp() {}

//:: ::

//: trap
void trap() { AscendC::Trap(); }

//: clock
uint64_t clock() { return AscendC::GetSystemCycle(); }

//* asc_prof_start asc_prof_stop
void $() {}

//: asc_time_stamp
void asc_time_stamp(uint32_t) {}

//: asc_mark_stamp
template <pipe_t = PIPE_S> void asc_mark_stamp(uint16_t) {}
template <pipe_t, uint16_t> void asc_mark_stamp() {}
