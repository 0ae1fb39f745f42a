//! Constant slices, of the `BYTES` that is in scope.

/// `lanes!(u16, |i| ...)` is the slice with that number in lane `i`. It is worked out at compile time.
macro_rules! lanes {
    ($lane:ty, |$i:ident| $number:expr) => {
        load(
            &const {
                let (mut lanes, mut $i) = ([0; BYTES / size_of::<$lane>()], 0);
                while $i < lanes.len() {
                    lanes[$i] = $number as $lane;
                    $i += 1;
                }
                lanes
            },
        )
    };
}
