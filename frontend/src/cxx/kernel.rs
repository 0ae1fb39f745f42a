//! Finds the function that a kernel's name means, and makes its IR.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use vfjit_ir::{Builder, Code, Error, File, Function};

use super::eval::{Entry, Inlining, Machine, Needs};
use super::failure::{Failure, Result, defer};
use super::probe::Trail;
use super::sema::{Overloads, Sema};
use super::tree::FunctionId;
use super::types::{Entity, Ty};
use crate::api::{self, Launch};
use crate::lex::{Kind, Origin};
use crate::limits;
use crate::operator::keys;
use crate::unit::{Body, Unit};

/// Compiles the function that `kernel` names.
pub fn compile(unit: &mut Unit, kernel: &str) -> std::result::Result<Function, Error> {
    let (tests_side, instance) = (unit.sources.tests_side, keys::instance_of(unit, kernel)?);
    let arguments = instance.as_ref().filter(|_| !kernel.contains('<')).map(|it| it.arguments.join(", "));
    let kernel = &arguments.map_or(kernel.to_owned(), |arguments| format!("{kernel}<{arguments}>"));
    let task = instance.and_then(|instance| instance.task);
    let mut side = |is_cube| {
        let translated = translate(unit, kernel, Launch::of_side(is_cube).with_task(task), false).builder;
        translated
            .map(|builder| (finish(builder, &mut unit.launch), unit.launch.has_cube()))
            .map_err(|failure| failure.report(unit))
    };
    let (function, has_cube) = side(false)?;
    // The cube's side is compiled from the same tokens, in which macros have the values of the vector side.
    if has_cube && tests_side {
        let message = "a mixed kernel whose source tests `__DAV_CUBE__`, `__DAV_VEC__` or their like is not modelled";
        return Err(Error::new(Code::Unsupported, message).note("test `ASCEND_IS_AIC` or `ASCEND_IS_AIV` instead"));
    }
    let refusal = "the cube core's side of this mixed kernel does work, which is not modelled";
    match has_cube.then(|| side(true)) {
        Some(Ok((cube, _))) if api::has_cube_work(&cube) => Err(Error::new(Code::Unsupported, refusal)),
        Some(Ok((cube, _))) if api::meets_both_kinds(&cube) != api::meets_both_kinds(&function) => {
            Err(Error::new(Code::Unsupported, "a `SyncAll<false>` that only one kind of core calls is not modelled"))
        }
        Some(Err(error)) => Err(error.note(refusal)),
        _ => Ok(function),
    }
}

pub fn finish(builder: Builder, launch: &mut Launch) -> Function {
    let (is_mixed, messages) = (launch.sub_blocks() == 2, std::mem::take(&mut launch.messages));
    let mut function = Function { is_mixed, messages, ..builder.finish() };
    function.place_callees();
    function
}

/// What became of a kernel.
pub struct Translation {
    pub builder: Result<Builder>,
    /// The IR's number for each file of the unit.
    pub files: FxHashMap<usize, File>,
    pub trail: Option<Trail>,
    pub steps: usize,
}

pub fn translate(unit: &mut Unit, kernel: &str, launch: Launch, keeps_trail: bool) -> Translation {
    unit.launch = launch;
    let start = unit.append(kernel, Origin::ARGUMENT);
    let (mut sema, mut needs) = (Sema::new(unit, start), Needs::default());
    let failed =
        |failure, steps| Translation { builder: Err(failure), files: FxHashMap::default(), trail: None, steps };
    let entry = match sema.entry() {
        Ok(entry) => entry,
        Err(failure) => return failed(sema.relocate(failure, start), sema.steps),
    };
    let mut failure_with_calls = None;
    for _ in 0..limits::PASSES {
        let mut machine = Machine::for_kernel(&mut sema, kernel);
        (machine.local.needs, machine.trail) = (needs, keeps_trail.then(Trail::default));
        let ran = machine.run_kernel(entry);
        let Machine { builder, files, trail, local, entered, .. } = machine;
        needs = local.needs;
        if !std::mem::take(&mut needs.have_grown) || ran.as_ref().is_err_and(|failure| failure.code == Code::Limit) {
            let ran = match ran {
                // A call hides the constants that it leaves behind, and the code after it may need them.
                Err(failure) if needs.inlining == Inlining::Sparing => {
                    (failure_with_calls, needs.inlining, sema.steps) = (Some(failure), Inlining::Always, 0);
                    continue;
                }
                Err(failure) if failure.code == Code::Limit => Err(failure_with_calls.unwrap_or(failure)),
                ran => ran,
            };
            let checked = ran.and_then(|()| check_the_rest(&mut sema, |function| entered.contains(&function)));
            return Translation { builder: checked.map(|()| builder), files, trail, steps: sema.steps };
        }
        sema.steps = 0;
    }
    failed(
        sema.limit(format!("finding the variables that need an address takes more than {} passes", limits::PASSES)),
        limits::STEPS,
    )
}

/// Instantiates what is called only by code that never runs, as a compiler does. Only a failed assertion counts there.
fn check_the_rest(sema: &mut Sema, has_run: impl Fn(FunctionId) -> bool) -> Result<()> {
    let (mut first_calls, mut next) = (FxHashMap::default(), 0);
    while let Some(&call) = sema.functions.calls.get(next) {
        next += 1;
        // What a built-in function passes over as it runs is no concern of the user's.
        let is_built_in = |function: FunctionId| sema.unit[sema.functions[function].of.decl].is_built_in;
        if is_built_in(call.callee) && call.caller.is_some_and(|caller| is_built_in(caller) && has_run(caller))
            || first_calls.contains_key(&call.callee)
            || first_calls.insert(call.callee, call).is_some()
            || has_run(call.callee)
        {
            continue;
        }
        let checked = match sema.row_of(call.callee) {
            Some(row) => {
                let mut machine = Machine::for_checks(sema);
                machine.mark(call.at);
                let checked = machine.check_call(row, call.callee);
                checked.map_err(|failure| Box::new(Failure { at: Failure::AT_USE, ..*failure }))
            }
            None => sema.below(call.at, 0, |sema| sema.body(call.callee)).map(drop),
        };
        let Some(mut failure) = checked.err().filter(|failure| failure.is_fatal()) else { continue };
        let chain = std::iter::successors(Some(call), |call| first_calls.get(&call.caller?).copied());
        for call in chain.take(limits::CALL_DEPTH) {
            failure = sema.relocate(failure, call.at);
            if !sema.unit[sema.functions[call.callee].of.decl].is_built_in {
                failure = failure.within(|| {
                    format!("in `{}`{}", sema.show_function(call.callee), sema.whereabouts(", called at", call.at))
                });
            }
        }
        return Err(failure);
    }
    Ok(())
}

impl Sema<'_> {
    /// Parses the kernel's name.
    fn entry(&mut self) -> Result<Entry> {
        let (overloads, class) = self.kernel_name()?;
        let line = self.kernel_line()?;
        Ok(Entry { function: self.pick_kernel(&overloads, line)?, class })
    }

    /// The functions that the kernel's name may mean, and the class that it names them through.
    fn kernel_name(&mut self) -> Result<(Overloads, Option<Ty>)> {
        let (mut owner, mut entity) = (None, self.first_name()?);
        while self.eat(Kind::Scope) {
            match entity {
                Entity::Template(..) => {
                    return Err(self.invalid(
                        "the kernel's class is a template, so it needs arguments, as in `Op<half>::Compute`",
                    ));
                }
                // Template arguments may be written as they would be inside the kernel's namespace.
                Entity::Namespace(scope) => self.enter_namespace(scope),
                _ => {}
            }
            owner = if let Entity::Type(class) = entity { Some(class) } else { None };
            entity = self.name_in(entity)?;
        }
        match entity {
            Entity::Functions(set) => Ok((self.overloads(set).clone(), owner)),
            Entity::Type(class) if owner == Some(class) => Ok((self.constructors(class)?, owner)),
            _ => Err(self.invalid("the kernel must be a function, a method or a constructor")),
        }
    }

    /// Parses `@LINE`, if it is there, and the end of the kernel's name.
    fn kernel_line(&mut self) -> Result<Option<u32>> {
        let mut line = None;
        if self.text(self.token().symbol) == "@" {
            self.bump();
            line = Some(self.text(self.token().symbol).parse().map_err(|_| self.expected("a line number"))?);
            self.bump();
        }
        if self.kind() == Kind::End { Ok(line) } else { Err(self.expected("the end of the kernel's name")) }
    }

    fn pick_kernel(&mut self, overloads: &Overloads, line: Option<u32>) -> Result<FunctionId> {
        let name = self.text(overloads.name).to_owned();
        let mut reason = self.invalid(format!("the source defines no function `{name}` that fits"));
        // Each as it is declared, and as it is defined.
        let mut fitting: Vec<[FunctionId; 2]> = Vec::new();
        for &candidate in &overloads.candidates {
            if self.unit[candidate.decl].is_built_in {
                continue;
            }
            let template = self.template_params(candidate.decl);
            let Some(deduced) = self.spread(&template, overloads.explicit.as_deref().unwrap_or_default()) else {
                reason = self.invalid(format!("`{name}` takes at most {} template arguments", template.len()));
                continue;
            };
            let found = self.instance(candidate, &deduced).and_then(|declared| {
                let returns = self.functions[declared].returns.clone();
                returns.and_then(|_| Ok([declared, self.definition(declared)?]))
            });
            match defer(found)? {
                Ok(found) => fitting.extend(fitting.iter().all(|other| other[1] != found[1]).then_some(found)),
                Err(failure) => reason = failure,
            }
        }
        let lines = fitting
            .iter()
            .map(|found| format!("`@{}`", self.lines_of(found[1]).start()))
            .collect::<Vec<_>>()
            .join(", ");
        fitting.retain(|found| {
            line.is_none_or(|line| found.iter().any(|&function| self.lines_of(function).contains(&line)))
        });
        match fitting[..] {
            [[only, _]] => Ok(only),
            _ if lines.is_empty() => Err(reason),
            _ => Err(self.fail(Code::Argument, format!("pick one `{name}` by adding its line: {lines}"))),
        }
    }

    fn lines_of(&self, function: FunctionId) -> RangeInclusive<u32> {
        let id = self.functions[function].of.decl;
        let (decl, syntax) = (&self.unit[id], self.syntax(id));
        let last = if let Body::Braces(brace) = syntax.body { brace } else { syntax.params };
        let first = decl.head.or(decl.outer_heads[0]).unwrap_or(decl.start);
        self.tokens()[first].line..=self.tokens()[self.tokens().after(last) - 1].line
    }
}
