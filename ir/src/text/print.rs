//! Prints a function. Values and labels are numbered in order of appearance, so equal code prints equally.

use std::fmt::{self, Display, Formatter, Write};

use rustc_hash::FxHashMap;

use super::VERSION;
use crate::{
    Construct, End, Function, Inlined, Inst, Kind, Label, Layout, Local, Mask, Param, ParamKind, Position, Region,
    Value, ValueData,
};

impl Display for Function {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "vir {VERSION}")?;
        self.files.iter().try_for_each(|(file, source)| writeln!(out, "file {file} {}", Quoted(&source.path)))?;
        for (number, message) in self.messages.iter().enumerate() {
            writeln!(out, "message {number} {}", Quoted(message))?;
        }
        let mut printer = Printer::new(self, out);
        self.params.iter().try_for_each(|param| printer.param(param))?;
        printer.local(&self.local)?;
        for (id, callee) in &self.callees {
            Printer::new(callee, printer.out).function(format_args!("callee {id}"), &callee.params)?;
        }
        printer.function(format_args!("function"), &[])
    }
}

struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_char('"')?;
        self.0.chars().try_for_each(|character| match character {
            '"' | '\\' => write!(out, "\\{character}"),
            _ if character.is_control() => write!(out, "{}", character.escape_unicode()),
            _ => out.write_char(character),
        })?;
        out.write_char('"')
    }
}

struct Printer<'a, 'f> {
    function: &'a Function,
    out: &'a mut Formatter<'f>,
    values: FxHashMap<Value, usize>,
    labels: FxHashMap<Label, usize>,
    depth: usize,
}

impl<'a, 'f> Printer<'a, 'f> {
    fn new(function: &'a Function, out: &'a mut Formatter<'f>) -> Printer<'a, 'f> {
        Printer { function, out, values: FxHashMap::default(), labels: FxHashMap::default(), depth: 0 }
    }

    fn function(&mut self, keyword: fmt::Arguments<'_>, params: &[Param]) -> fmt::Result {
        let function = self.function;
        for (id, call) in &function.inlined.0 {
            write!(self.out, "inlined {id} {}", Quoted(&call.site.name))?;
            self.source(call.site.position, call.outer)?;
            writeln!(self.out)?;
        }
        write!(self.out, "{keyword} {}", Quoted(&function.name))?;
        self.list(" ", params, |this, param| this.value(param.value))?;
        self.region(&function.body)?;
        writeln!(self.out)
    }

    fn param(&mut self, param: &Param) -> fmt::Result {
        self.out.write_str("param ")?;
        self.value(param.value)?;
        write!(self.out, " {}: ", Quoted(&param.name))?;
        match &param.kind {
            ParamKind::Scalar { element, enumerators } => {
                write!(self.out, "scalar {element}")?;
                self.enumerators(enumerators)?;
            }
            ParamKind::Pointer { space, element: Some(element) } => write!(self.out, "pointer {space} {element}")?,
            ParamKind::Pointer { space, element: None } => write!(self.out, "pointer {space} void")?,
        }
        param.default.map_or(Ok(()), |default| write!(self.out, " = {default}"))?;
        writeln!(self.out)?;
        param.layout.iter().try_for_each(|layout| self.layout(layout))
    }

    fn layout(&mut self, layout: &Layout) -> fmt::Result {
        writeln!(self.out, "struct {}", layout.bytes)?;
        layout.fields.iter().try_for_each(|field| {
            write!(self.out, "field {} {}: {}", field.offset, Quoted(&field.name), field.element)?;
            self.enumerators(&field.enumerators)?;
            field.length.map_or(Ok(()), |length| write!(self.out, " length {length}"))?;
            field.bits.map_or(Ok(()), |(first, width)| write!(self.out, " bits {first} {width}"))?;
            writeln!(self.out)
        })
    }

    fn enumerators(&mut self, enumerators: &[(String, i64)]) -> fmt::Result {
        if enumerators.is_empty() {
            return Ok(());
        }
        self.list(" (", enumerators, |this, (name, value)| write!(this.out, "{} = {value}", Quoted(name)))?;
        self.out.write_char(')')
    }

    fn local(&mut self, local: &Local) -> fmt::Result {
        const LINE_BYTES: usize = 32;
        if self.function.is_mixed {
            writeln!(self.out, "mixed")?;
        }
        if local.bytes > 0 {
            writeln!(self.out, "local {}", local.bytes)?;
        }
        for (start, data) in &local.data {
            for (line, offset) in data.chunks(LINE_BYTES).zip((*start..).step_by(LINE_BYTES)) {
                write!(self.out, "data {offset}:")?;
                for word in line.chunks(8) {
                    self.out.write_char(' ')?;
                    word.iter().try_for_each(|byte| write!(self.out, "{byte:02x}"))?;
                }
                writeln!(self.out)?;
            }
        }
        Ok(())
    }

    /// From the opening brace to the closing one.
    fn region(&mut self, region: &Region) -> fmt::Result {
        self.out.write_str(" {")?;
        self.depth += 1;
        region.insts.iter().try_for_each(|inst| self.inst(inst))?;
        match &region.end {
            End::Yield(values) if values.is_empty() => {}
            End::Yield(_) => {
                self.new_line()?;
                self.out.write_str("yield")?;
            }
            End::Exit(label, _) => {
                self.new_line()?;
                self.labelled("exit", *label)?;
            }
        }
        self.operands(region.end.values())?;
        self.depth -= 1;
        self.new_line()?;
        self.out.write_char('}')
    }

    fn inst(&mut self, inst: &Inst) -> fmt::Result {
        self.new_line()?;
        self.list("", &inst.results, |this, &result| {
            this.value(result)?;
            inst.construct().map_or(Ok(()), |_| write!(this.out, ": {}", this.function.ty(result)))
        })?;
        self.out.write_str(if inst.results.is_empty() { "" } else { " = " })?;
        match &inst.kind {
            Kind::Op(op, registers) => {
                write!(self.out, "{op}")?;
                self.operands(&inst.operands)?;
                let named = registers.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
                self.list(" naming ", &registers[..named], |this, register| match register {
                    Some(register) => write!(this.out, "{register}"),
                    None => this.out.write_char('_'),
                })?;
                inst.element.map_or(Ok(()), |element| write!(self.out, " as {element}"))?;
                self.source(inst.position, inst.inlined)
            }
            Kind::Call(callee) => {
                write!(self.out, "call {callee}")?;
                self.operands(&inst.operands)?;
                self.source(inst.position, inst.inlined)
            }
            Kind::Construct(construct) => crate::with_stack(self.depth, || self.construct(construct, inst)),
        }
    }

    fn construct(&mut self, construct: &Construct, inst: &Inst) -> fmt::Result {
        match construct {
            Construct::If { .. } => {
                self.out.write_str("if")?;
                self.operands(&inst.operands)?;
            }
            Construct::Block { label, .. } => self.labelled("block", *label)?,
            Construct::Loop { label, carried, counter, .. } => {
                self.labelled("loop", *label)?;
                self.list(" ", carried.iter().zip(&inst.operands), |this, (&carried, &initial)| {
                    this.value(carried)?;
                    this.out.write_str(" = ")?;
                    this.value(initial)
                })?;
                counter.as_ref().map_or(Ok(()), |name| write!(self.out, " counter {}", Quoted(name)))?;
            }
        }
        self.source(inst.position, inst.inlined)?;
        for (index, region) in inst.regions().enumerate() {
            self.out.write_str(if index == 0 { "" } else { " else" })?;
            self.region(region)?;
        }
        Ok(())
    }

    fn source(&mut self, position: Option<Position>, inlined: Option<Inlined>) -> fmt::Result {
        match position {
            None => Ok(()),
            Some(Position { file, line, column }) if file.as_u32() == 0 => write!(self.out, " @{line}:{column}"),
            Some(Position { file, line, column }) => write!(self.out, " @{file}:{line}:{column}"),
        }?;
        inlined.map_or(Ok(()), |call| write!(self.out, " in {call}"))
    }

    fn labelled(&mut self, keyword: &str, label: Label) -> fmt::Result {
        let next = self.labels.len();
        write!(self.out, "{keyword} ^{}", self.labels.entry(label).or_insert(next))
    }

    fn operands(&mut self, values: &[Value]) -> fmt::Result {
        self.list(" ", values, |this, &value| this.value(value))
    }

    fn value(&mut self, value: Value) -> fmt::Result {
        match self.function.values[value] {
            ValueData::Computed(_) => {
                let next = self.values.len();
                write!(self.out, "%{}", self.values.entry(value).or_insert(next))
            }
            ValueData::Scalar(scalar) => write!(self.out, "{scalar}"),
            ValueData::Mask(Mask(words)) => {
                let shown = if words == [words[0]; 4] { &words[..1] } else { &words[..] };
                self.list("mask(", shown, |this, word| write!(this.out, "{word:#x}"))?;
                self.out.write_char(')')
            }
            ValueData::Unset(ty) => write!(self.out, "unset({ty})"),
        }
    }

    /// Items with commas between them, and `lead` before the first.
    fn list<T>(
        &mut self,
        lead: &str,
        items: impl IntoIterator<Item = T>,
        print: impl Fn(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        items.into_iter().enumerate().try_for_each(|(index, item)| {
            self.out.write_str(if index == 0 { lead } else { ", " })?;
            print(self, item)
        })
    }

    fn new_line(&mut self) -> fmt::Result {
        write!(self.out, "\n{:1$}", "", 2 * self.depth)
    }
}
