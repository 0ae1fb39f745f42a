//! Searches one unit for kernels that reach the vector functions that are still wanted.
//!
//! The instantiations that the source writes come first. After them the search climbs: it changes one argument of the
//! try that got furthest, and when that leads nowhere, several at once.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use vfjit_ir::{Code, Error};

use super::guess::Guesser;
use super::outline::Routine;
use super::{Basis, Finding, Headers, Instantiation, Keep, Lack, Reading, USUAL_TYPES, Verdict};
use crate::cxx::{self, Attempt, Cause, Failure};
use crate::lex::{Origin, Symbol};
use crate::unit::{Pos, Unit};

/// The evaluation steps to spend on the routine that holds a vector function, and on one that only calls it.
const STEPS: [usize; 2] = [600_000, 40_000];
/// What a try costs besides its steps.
const STEPS_OF_A_TRY: usize = 500;
/// A routine is given up after this many tries that all fail at one token: an unknown name, and any other.
const SAME_FAILURES: [usize; 2] = [6, 40];
/// How many callers of a routine are tried, at any remove.
const CALLERS: usize = 3;
/// How many of the instantiations that the source writes are tried before any argument is changed.
const STARTS: usize = 24;

pub struct Search<'a> {
    pub unit: &'a mut Unit,
    pub routines: &'a [Routine],
    pub guesser: Guesser<'a>,
    pub reading: &'a Reading,
    pub headers: &'a Headers,
    pub findings: &'a mut [Finding],
    /// The finding that each token marks.
    pub marks: FxHashMap<Pos, usize>,
    /// Only the findings that lack this are sought.
    pub supplies: Lack,
    pub keep: Keep<'a>,
    /// The argument that each parameter of each template last compiled with.
    pub proven: FxHashMap<(Symbol, usize), String>,
}

/// Whether a try compiled, and how far it got.
type Score = (bool, (usize, usize));

/// The state of the search through one routine.
#[derive(Default)]
struct Climb {
    tried: FxHashSet<Vec<String>>,
    best: Option<(Score, Vec<String>)>,
    furthest_failure: Option<(Score, Box<Failure>, String)>,
    failed_at: FxHashSet<Pos>,
    steps: usize,
    /// Why host code could not be made.
    rejection: Option<Error>,
}

impl Search<'_> {
    pub fn run(&mut self) {
        let is_wanted = |mark: &Pos| self.findings[self.marks[mark]].lacks == self.supplies;
        let mut marks: Vec<Pos> = self.marks.keys().copied().filter(is_wanted).collect();
        marks.sort_unstable();
        let mut left = Vec::new();
        for routine in self.routines {
            let [first, end] =
                [routine.body.start, routine.body.end].map(|at| marks.partition_point(|&mark| mark < at));
            let wanted = &marks[first..end];
            if !self.is_done(wanted) {
                let climb = self.climb(routine, wanted, STEPS[0]);
                left.extend(self.explain(routine, wanted, climb).then_some((routine, wanted)));
            }
        }
        for (routine, wanted) in left {
            for caller in self.callers(routine) {
                self.climb(caller, wanted, STEPS[1]);
            }
        }
    }

    fn is_done(&self, wanted: &[Pos]) -> bool {
        wanted.iter().all(|mark| self.findings[self.marks[mark]].is_compiled())
    }

    /// Gives the reason to each vector function of a routine that was not reached. Says whether a caller may help.
    fn explain(&mut self, routine: &Routine, wanted: &[Pos], climb: Climb) -> bool {
        if self.is_done(wanted) {
            return false;
        }
        let is_template = !routine.name.slots.is_empty();
        let failure = climb.furthest_failure.as_ref().map(|furthest| &furthest.1);
        let lacks = match failure.map(|failure| (failure.cause, failure.code)) {
            Some((Cause::Unknown(name), _)) if self.unit.text(name).contains("DTYPE_") => Lack::Macros,
            Some((Cause::Unknown(_), _) | (_, Code::Undeclared)) => Lack::Context,
            _ if climb.tried.is_empty() => Lack::Context,
            _ if self.supplies == Lack::Macros => Lack::Macros,
            _ => Lack::Nothing,
        };
        let unknown = failure.filter(|it| it.code == Code::Undeclared).map(|it| self.unit.spell(it.at..it.at + 1));
        let verdict = match (climb.rejection, climb.furthest_failure) {
            (Some(error), _) => Verdict::Refused(error),
            (_, Some((_, failure, kernel))) => {
                let is_macro = matches!(failure.cause, Cause::Unknown(name) if self.unit.text(name).contains("DTYPE_"));
                let error = failure.report(self.unit).note(format!("tried as `{kernel}`"));
                match is_macro || is_template && matches!(error.code, Code::Invalid | Code::Argument) {
                    true => Verdict::NeedsArguments(error),
                    false => Verdict::Refused(error),
                }
            }
            _ if climb.tried.is_empty() => {
                Verdict::NeedsArguments(Error::new(Code::Argument, "a template parameter has no likely argument"))
            }
            _ if is_template => Verdict::NeedsArguments(Error::new(
                Code::Argument,
                "no arguments that were tried reach a vector op in it",
            )),
            _ => Verdict::Refused(Error::new(Code::Invalid, "no vector op in it is reached")),
        };
        let progress = climb.best.map_or(0, |((_, (calls, _)), _)| calls + 1);
        for mark in wanted {
            let finding = &mut self.findings[self.marks[mark]];
            finding.lacks = lacks;
            if !finding.is_compiled() && finding.progress.is_none_or(|earlier| earlier < progress) {
                (finding.verdict, finding.progress) = (verdict.clone(), Some(progress));
                finding.unknown.clone_from(&unknown);
            }
        }
        lacks == Lack::Nothing || climb.tried.is_empty()
    }

    fn climb(&mut self, routine: &Routine, wanted: &[Pos], steps: usize) -> Climb {
        let mut climb = Climb::default();
        let slots = &routine.name.slots;
        let guesses: Vec<_> =
            slots.iter().map(|slot| self.guesser.guesses(self.unit, routine.namespace, slot)).collect();
        if guesses.iter().any(Vec::is_empty) {
            return climb;
        }
        // Makes a try, and says whether the search is over.
        let attempt = |this: &mut Self, climb: &mut Climb, arguments: Vec<String>, basis| {
            let is_unknown =
                climb.furthest_failure.as_ref().is_some_and(|one| matches!(one.1.cause, Cause::Unknown(_)));
            let is_stuck = climb.tried.len() >= SAME_FAILURES[usize::from(!is_unknown)]
                && climb.failed_at.len() == 1
                && climb.best.as_ref().is_some_and(|((is_compiled, _), _)| !is_compiled);
            let is_over = this.is_done(wanted) || climb.steps >= steps || is_stuck;
            if !is_over && climb.tried.insert(arguments.clone()) {
                this.attempt(routine, climb, arguments, basis);
            }
            is_over
        };
        let proven = slots.iter().map(|slot| self.proven.get(&(slot.template, slot.index)));
        let likeliest: Vec<String> =
            proven.zip(&guesses).map(|(proven, all)| proven.unwrap_or(&all[0]).clone()).collect();
        let mut starts = self.starts(routine, &likeliest);
        // A named object may have an initializer that is not modelled, and then every try with it fails alike.
        let empty =
            guesses.iter().zip(&likeliest).map(|(all, it)| all.last().filter(|it| it.ends_with("{}")).unwrap_or(it));
        starts.insert(starts.len().min(SAME_FAILURES[0] - 1), (empty.cloned().collect(), Basis::Guessed));
        for (arguments, basis) in starts.into_iter().take(STARTS) {
            if attempt(self, &mut climb, arguments, basis) {
                return climb;
            }
        }
        // Types that must agree cannot be changed one at a time.
        for ty in &USUAL_TYPES[1..3] {
            let same = likeliest.iter().map(|it| if it == USUAL_TYPES[0] { ty.to_string() } else { it.clone() });
            if attempt(self, &mut climb, same.collect(), Basis::Guessed) {
                return climb;
            }
        }
        let best = |climb: &Climb| climb.best.as_ref().map_or(likeliest.clone(), |best| best.1.clone());
        let ranks = guesses.iter().map(Vec::len).max().unwrap_or(0);
        loop {
            let start = best(&climb);
            for (rank, slot) in (0..ranks).flat_map(|rank| (0..slots.len()).map(move |slot| (rank, slot))) {
                let Some(guess) = guesses[slot].get(rank) else { continue };
                let mut arguments = best(&climb);
                arguments[slot].clone_from(guess);
                if attempt(self, &mut climb, arguments, Basis::Guessed) {
                    return climb;
                }
            }
            if best(&climb) == start || climb.steps > steps / 2 {
                break;
            }
        }
        for round in 0..steps / STEPS_OF_A_TRY {
            let mut arguments = best(&climb);
            for (slot, all) in guesses.iter().enumerate() {
                let roll = |die: u8| FxBuildHasher.hash_one(FxBuildHasher.hash_one((round, slot, die))) as usize >> 8;
                if roll(0) % 2 == 0 {
                    arguments[slot].clone_from(&all[(roll(1) % all.len()).min(roll(2) % (2 * all.len()))]);
                }
            }
            if attempt(self, &mut climb, arguments, Basis::Guessed) {
                break;
            }
        }
        climb
    }

    /// The instantiations that the source writes in full, then the likeliest, then those that it writes in part.
    fn starts(&mut self, routine: &Routine, likeliest: &[String]) -> Vec<(Vec<String>, Basis)> {
        let slots = &routine.name.slots;
        if slots.is_empty() {
            return vec![(Vec::new(), Basis::Plain)];
        }
        let seen: Vec<_> = slots.iter().map(|slot| self.guesser.seen(self.unit, slot)).collect();
        let mut starts = vec![(likeliest.to_vec(), Basis::Guessed)];
        for round in 0..seen.iter().map(|lists| lists.len()).max().unwrap_or(0) {
            let (mut arguments, mut basis) = (likeliest.to_vec(), Basis::Seen);
            for ((slot, lists), argument) in slots.iter().zip(&seen).zip(&mut arguments) {
                let list = lists.get(round % lists.len().max(1));
                let written =
                    list.and_then(|list| list.get(slot.index).cloned().or_else(|| Guesser::default(self.unit, slot)));
                match written.filter(|text| self.guesser.fits(self.unit, routine.namespace, slot, text)) {
                    Some(text) => *argument = text,
                    None => basis = Basis::Guessed,
                }
            }
            starts.push((arguments, basis));
        }
        starts.sort_by_key(|start| start.1 != Basis::Seen);
        starts
    }

    fn attempt(&mut self, routine: &Routine, climb: &mut Climb, arguments: Vec<String>, basis: Basis) {
        let mut kernel = routine.name.spell(|slot| &arguments[slot]);
        if self.routines.iter().filter(|other| other.decl.name == routine.decl.name).nth(1).is_some() {
            kernel += &format!("@{}", self.unit.tokens[routine.decl.at].line);
        }
        let Attempt { result, reached, progress } = cxx::attempt(self.unit, &kernel);
        climb.steps += STEPS_OF_A_TRY + progress.1;
        let score = (result.is_ok(), progress);
        match result {
            Ok(function) => {
                let reached = reached.iter().filter_map(|mark| self.marks.get(mark).copied());
                let new: Vec<usize> = reached.filter(|&index| !self.findings[index].is_compiled()).collect();
                match if new.is_empty() { Ok(()) } else { (self.keep)(function) } {
                    Ok(()) => {
                        let basis = if self.reading.defines.is_empty() { basis } else { Basis::Guessed };
                        let found = Instantiation { kernel, basis, reading: self.reading.clone() };
                        for &index in &new {
                            let finding = &mut self.findings[index];
                            (finding.verdict, finding.headers) =
                                (Verdict::Compiled(found.clone()), self.headers.clone());
                        }
                    }
                    Err(error) => climb.rejection = Some(error.note(format!("tried as `{kernel}`"))),
                }
                let slots = routine.name.slots.iter().map(|slot| (slot.template, slot.index));
                self.proven.extend(slots.zip(arguments.iter().cloned()));
            }
            Err(failure) => {
                let is_in_name = self.unit.tokens[failure.at].origin == Origin::ARGUMENT;
                climb.failed_at.insert(if is_in_name { 0 } else { failure.at });
                if climb.furthest_failure.as_ref().is_none_or(|furthest| furthest.0 < score) {
                    climb.furthest_failure = Some((score, failure, kernel));
                }
            }
        }
        if climb.best.as_ref().is_none_or(|best| best.0 < score) {
            climb.best = Some((score, arguments));
        }
    }
}

impl<'a> Search<'a> {
    /// The routines that name this one, then those that name them.
    fn callers(&self, routine: &'a Routine) -> Vec<&'a Routine> {
        let (mut found, mut next) = (vec![routine], 0);
        while let Some(callee) = found.get(next).copied().filter(|_| found.len() <= CALLERS) {
            next += 1;
            let name = self.unit.tokens[callee.decl.at].symbol;
            for caller in self.routines {
                let calls = self.unit.tokens.slice(caller.body.clone()).iter().any(|token| token.symbol == name);
                if calls && !found.iter().any(|other| other.body == caller.body) {
                    found.push(caller);
                }
            }
        }
        found.into_iter().skip(1).take(CALLERS).collect()
    }
}
