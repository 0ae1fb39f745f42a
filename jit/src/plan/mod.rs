//! Decides, once for every target, which checks can be made before a loop nest and how its loops may run.
//!
//! In a nest of counted loops most addresses are affine in the rounds, so a few instructions before the nest can
//! show that no access in it will fault. The answer is a run-time flag. Where it is false every access checks
//! itself, so a proof only ever buys speed.

mod conditions;
mod demand;
mod evolution;
mod extent;
mod floats;
mod nest;
mod outline;
mod proof;

pub use self::conditions::Conditions;
pub use self::demand::Demand;
pub use self::evolution::{Scalars, at_first_round, scalar_op};
pub use self::extent::{Coverage, Extent};
pub use self::floats::{is_integer_max, lacks_subnormals};
pub use self::nest::{FastLoop, Nest, Pace, Stream};
pub use self::outline::{LoopId, Origin, Outline};
