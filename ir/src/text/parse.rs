//! Reads a function from its text form.

use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::VERSION;
use super::cursor::{Cursor, Mark};
use crate::builder::Pool;
use crate::verify::{verify_local_data, verify_local_size, verify_locating};
use crate::{
    Builder, CallSite, Callee, Code, Construct, End, Error, Field, File, Function, Inlined, InlinedCall, InlinedCalls,
    Inst, Kind, Label, Layout, Local, MAX_NESTING, Mask, Op, Param, ParamKind, Position, Region, Register, SourceFile,
    Type, Value, ValueData, Values,
};

/// Reads and verifies a function. Errors point into `text`, under the name `path`.
pub fn parse(path: &str, text: &str) -> Result<Function, Error> {
    let text = &crate::plain_text(path, text)?;
    let mut parser = Parser {
        cursor: Cursor::new(path, text),
        pool: Pool::default(),
        values: FxHashMap::default(),
        scope: Vec::new(),
        open_labels: Vec::new(),
        labels: 0,
        depth: 0,
        statements: Vec::new(),
    };
    let function = parser.function()?;
    verify_locating(&function).map_err(|flaw| flaw.error.at(parser.cursor.place(parser.statements[flaw.statement])))?;
    Ok(function)
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    pool: Pool,
    values: FxHashMap<&'a str, Value>,
    /// The keys of `values`, in order of definition.
    scope: Vec<&'a str>,
    open_labels: Vec<(&'a str, Label)>,
    labels: u32,
    depth: usize,
    /// Where each instruction and each region's end starts.
    statements: Vec<Mark>,
}

/// A value's name where it is defined.
struct Definition<'a> {
    name: &'a str,
    mark: Mark,
}

impl<'a> Parser<'a> {
    fn function(&mut self) -> Result<Function, Error> {
        self.version()?;
        let mut files = PrimaryMap::<File, _>::new();
        while self.cursor.eat("file") {
            self.cursor.expect(&files.next_key().to_string())?;
            files.push(SourceFile { path: self.cursor.string()?, text: None });
            self.cursor.end_line()?;
        }
        let mut messages = Vec::new();
        while self.cursor.eat("message") {
            self.cursor.expect(&messages.len().to_string())?;
            messages.push(self.cursor.string()?);
            self.cursor.end_line()?;
        }
        let mut params = Vec::new();
        while self.cursor.eat("param") {
            params.push(self.param()?);
        }
        let is_mixed = self.cursor.eat("mixed");
        if is_mixed {
            self.cursor.end_line()?;
        }
        let local = if self.cursor.eat("local") { self.local()? } else { Local::default() };
        let (mut callees, mut inlined) = (PrimaryMap::<Callee, _>::new(), self.inlined_calls()?);
        while self.cursor.eat("callee") {
            self.cursor.expect(&callees.next_key().to_string())?;
            callees.push(Arc::new(Function { inlined, ..self.callee()? }));
            inlined = self.inlined_calls()?;
        }
        self.cursor.expect("function")?;
        let name = self.cursor.string()?;
        let body = self.region()?;
        self.cursor.end_line()?;
        self.cursor.token("the end of the file", |token| token.is_empty().then_some(()))?;
        let values = std::mem::take(&mut self.pool.values);
        Ok(Function { name, params, files, is_mixed, messages, local, values, body, inlined, callees })
    }

    /// From its name on. It sees none of the kernel's values.
    fn callee(&mut self) -> Result<Function, Error> {
        let kernel =
            (std::mem::take(&mut self.pool), std::mem::take(&mut self.values), std::mem::take(&mut self.scope));
        let (name, mut params) = (self.cursor.string()?, Vec::new());
        if self.cursor.peek() != "{" {
            params =
                self.list(|this| this.definition().and_then(|definition| this.define(definition, Type::Scalar)))?;
        }
        let (params, body) = (params.into_iter().map(Param::of_callee).collect(), self.region()?);
        self.cursor.end_line()?;
        let values = std::mem::take(&mut self.pool.values);
        (self.pool, self.values, self.scope) = kernel;
        Ok(Function { params, values, body, ..Builder::new(name).finish() })
    }

    fn inlined_calls(&mut self) -> Result<InlinedCalls, Error> {
        let mut calls = InlinedCalls::default();
        while self.cursor.eat("inlined") {
            self.cursor.expect(&calls.0.next_key().to_string())?;
            let site = CallSite { name: self.cursor.string()?.into(), position: self.position()? };
            calls.0.push(InlinedCall { site, outer: self.inlined()? });
            self.cursor.end_line()?;
        }
        Ok(calls)
    }

    fn version(&mut self) -> Result<(), Error> {
        self.cursor.expect("vir")?;
        let mark = self.cursor.mark();
        match self.cursor.index("", "a version")? {
            1..=VERSION => self.cursor.end_line(),
            version => {
                let message = format!("this is version {version} of the text form, and vfjit reads up to {VERSION}");
                self.cursor.error(mark, Code::Unsupported, message)
            }
        }
    }

    fn param(&mut self) -> Result<Param, Error> {
        let definition = self.definition()?;
        let value = self.define(definition, Type::Scalar)?;
        let name = self.cursor.string()?;
        self.cursor.expect(":")?;
        let kind = self.param_kind()?;
        let default = self.cursor.eat("=").then(|| self.cursor.integer("a default")).transpose()?;
        self.cursor.end_line()?;
        let layout = self.cursor.eat("struct").then(|| self.layout()).transpose()?;
        Ok(Param { name, kind, default, layout, value })
    }

    fn layout(&mut self) -> Result<Layout, Error> {
        let mut layout = Layout { bytes: self.cursor.index("", "a size")? as usize, fields: Vec::new() };
        self.cursor.end_line()?;
        while self.cursor.eat("field") {
            let (offset, name) = (self.cursor.index("", "an offset")? as usize, self.cursor.string()?);
            self.cursor.expect(":")?;
            let (element, enumerators) = (self.cursor.attribute("an element type")?, self.enumerators()?);
            let mut field = Field { name, offset, element, enumerators, length: None, bits: None };
            if self.cursor.eat("length") {
                field.length = Some(self.cursor.index("", "a length")? as usize);
            } else if self.cursor.eat("bits") {
                field.bits = Some((self.cursor.index("", "a bit")?, self.cursor.index("", "a width")?));
            }
            self.cursor.end_line()?;
            layout.fields.push(field);
        }
        Ok(layout)
    }

    fn param_kind(&mut self) -> Result<ParamKind, Error> {
        if self.cursor.eat("pointer") {
            let space = self.cursor.attribute("a memory")?;
            let element = (!self.cursor.eat("void")).then(|| self.cursor.attribute("an element type")).transpose()?;
            return Ok(ParamKind::Pointer { space, element });
        }
        if !self.cursor.eat("scalar") {
            return self.cursor.expected("`scalar` or `pointer`");
        }
        Ok(ParamKind::Scalar { element: self.cursor.attribute("an element type")?, enumerators: self.enumerators()? })
    }

    fn enumerators(&mut self) -> Result<Vec<(String, i64)>, Error> {
        let mut enumerators = Vec::new();
        if self.cursor.eat("(") {
            enumerators = self.list(|this| {
                let name = this.cursor.string()?;
                this.cursor.expect("=")?;
                Ok((name, this.cursor.integer("an integer")?))
            })?;
            self.cursor.expect(")")?;
        }
        Ok(enumerators)
    }

    fn local(&mut self) -> Result<Local, Error> {
        let mark = self.cursor.mark();
        let mut local = Local { bytes: self.cursor.index("", "a size")? as usize, data: Vec::new() };
        verify_local_size(&local).map_err(|error| error.at(self.cursor.place(mark)))?;
        self.cursor.end_line()?;
        while self.cursor.eat("data") {
            let (mark, offset) = (self.cursor.mark(), self.cursor.index("", "an offset")? as usize);
            self.cursor.expect(":")?;
            let mut data = self.cursor.bytes()?;
            while !self.cursor.at_line_end() {
                data.extend(self.cursor.bytes()?);
            }
            verify_local_data(&local, offset, &data).map_err(|error| error.at(self.cursor.place(mark)))?;
            local.add_data(offset, &data);
            self.cursor.end_line()?;
        }
        Ok(local)
    }

    /// From the opening brace to the closing one.
    fn region(&mut self) -> Result<Region, Error> {
        self.cursor.expect("{")?;
        self.cursor.end_line()?;
        let outer = self.scope.len();
        let mut insts = Vec::new();
        self.statements.push(self.cursor.mark());
        while !matches!(self.cursor.peek(), "yield" | "exit" | "}" | "") {
            insts.push(self.inst()?);
            self.cursor.end_line()?;
            self.statements.push(self.cursor.mark());
        }
        let end = self.end()?;
        self.cursor.expect("}")?;
        self.close_scope(outer);
        Ok(Region { insts, end })
    }

    fn end(&mut self) -> Result<End, Error> {
        let end = if self.cursor.eat("yield") {
            End::Yield(self.operands()?)
        } else if self.cursor.eat("exit") {
            let (mark, name) = (self.cursor.mark(), self.cursor.name('^', "a label")?);
            let Some(&(_, label)) = self.open_labels.iter().rfind(|open| open.0 == name) else {
                return self.cursor.error(mark, Code::Undeclared, format!("`exit` is not inside {name}"));
            };
            End::Exit(label, self.operands()?)
        } else {
            return Ok(End::Yield(Values::new()));
        };
        self.cursor.end_line().map(|()| end)
    }

    fn inst(&mut self) -> Result<Inst, Error> {
        let mark = self.cursor.mark();
        let mut results = Vec::new();
        if self.cursor.peek().starts_with('%') {
            results = self.list(|this| {
                Ok((this.definition()?, this.cursor.eat(":").then(|| this.cursor.attribute("a type")).transpose()?))
            })?;
            self.cursor.expect("=")?;
        }
        let mut inst = match self.cursor.peek() {
            "if" | "block" | "loop" if self.depth == MAX_NESTING => {
                return Err(Error::nests_too_deep().at(self.cursor.place(mark)));
            }
            "if" | "block" | "loop" => crate::with_stack(self.depth, || self.construct())?,
            "call" => self.call()?,
            _ => self.op()?,
        };
        let row = inst.op().map_or(&[][..], Op::results);
        for (index, (definition, written)) in results.into_iter().enumerate() {
            let Some(ty) = written.or(row.get(index).copied()).or(inst.callee().map(|_| Type::Scalar)) else {
                let message = match inst.op() {
                    Some(op) => format!("`{op}` has no result for {}", definition.name),
                    None => format!("the result of a construct needs a type, as in `{}: vector`", definition.name),
                };
                return self.cursor.error(definition.mark, Code::Invalid, message);
            };
            inst.results.push(self.define(definition, ty)?);
        }
        Ok(inst)
    }

    fn op(&mut self) -> Result<Inst, Error> {
        let op = self.cursor.token("an op", Op::from_name)?;
        let operands = self.operands()?;
        let mut registers = [None; 2];
        for (lead, register) in ["naming", ","].into_iter().zip(&mut registers) {
            if !self.cursor.eat(lead) {
                break;
            }
            if !self.cursor.eat("_") {
                *register = Some(Register::from_bits(self.cursor.index("$", "a register")?));
            }
        }
        let element = self.cursor.eat("as").then(|| self.cursor.attribute("an element type")).transpose()?;
        let (position, inlined) = self.source()?;
        Ok(Inst { kind: Kind::Op(op, registers), operands, results: Values::new(), position, inlined, element })
    }

    fn call(&mut self) -> Result<Inst, Error> {
        self.cursor.expect("call")?;
        let kind = Kind::Call(Callee::from_bits(self.cursor.index("&", "a callee")?));
        let (operands, (position, inlined)) = (self.operands()?, self.source()?);
        Ok(Inst { kind, operands, results: Values::new(), position, inlined, element: None })
    }

    fn construct(&mut self) -> Result<Inst, Error> {
        let (outer_scope, outer_labels) = (self.scope.len(), self.open_labels.len());
        self.depth += 1;
        let (mut operands, source);
        let construct = if self.cursor.eat("if") {
            (operands, source) = (self.operands()?, self.source()?);
            let then = self.region()?;
            self.cursor.expect("else")?;
            Construct::If { then, otherwise: self.region()? }
        } else if self.cursor.eat("block") {
            let label = self.open_label()?;
            (operands, source) = (Values::new(), self.source()?);
            Construct::Block { label, body: self.region()? }
        } else {
            self.cursor.expect("loop")?;
            let (label, mut carried) = (self.open_label()?, Values::new());
            operands = Values::new();
            for (definition, initial) in self.carried()? {
                operands.push(initial);
                carried.push(self.define(definition, self.pool.values[initial].ty())?);
            }
            let counter = self.cursor.eat("counter").then(|| self.cursor.string()).transpose()?;
            source = self.source()?;
            Construct::Loop { label, carried, counter, body: self.region()? }
        };
        self.depth -= 1;
        self.close_scope(outer_scope);
        self.open_labels.truncate(outer_labels);
        let (kind, (position, inlined)) = (Kind::Construct(Box::new(construct)), source);
        Ok(Inst { kind, operands, results: Values::new(), position, inlined, element: None })
    }

    fn carried(&mut self) -> Result<Vec<(Definition<'a>, Value)>, Error> {
        if !self.cursor.peek().starts_with('%') {
            return Ok(Vec::new());
        }
        self.list(|this| {
            let definition = this.definition()?;
            this.cursor.expect("=")?;
            Ok((definition, this.operand()?))
        })
    }

    fn open_label(&mut self) -> Result<Label, Error> {
        let label = Label::from_u32(self.labels);
        self.labels += 1;
        self.open_labels.push((self.cursor.name('^', "a label")?, label));
        Ok(label)
    }

    fn source(&mut self) -> Result<(Option<Position>, Option<Inlined>), Error> {
        Ok((self.position()?, self.inlined()?))
    }

    fn inlined(&mut self) -> Result<Option<Inlined>, Error> {
        self.cursor.eat("in").then(|| self.cursor.index("!", "an inlined call").map(Inlined::from_bits)).transpose()
    }

    fn position(&mut self) -> Result<Option<Position>, Error> {
        if !self.cursor.eat("@") {
            return Ok(None);
        }
        let mut file = 0;
        if self.cursor.peek().starts_with('#') {
            file = self.cursor.index("#", "a file")?;
            self.cursor.expect(":")?;
        }
        let line = self.cursor.index("", "a line")?;
        self.cursor.expect(":")?;
        Ok(Some(Position { file: File::from_bits(file), line, column: self.cursor.index("", "a column")? }))
    }

    fn operands(&mut self) -> Result<Values, Error> {
        if self.cursor.at_line_end() || matches!(self.cursor.peek(), "naming" | "as" | "@" | "in") {
            return Ok(Values::new());
        }
        self.list(Parser::operand).map(Values::from_vec)
    }

    fn operand(&mut self) -> Result<Value, Error> {
        let mark = self.cursor.mark();
        if self.cursor.peek().starts_with('%') {
            let name = self.cursor.name('%', "a value")?;
            let undefined = || self.cursor.error(mark, Code::Undeclared, format!("{name} is not defined here"));
            return self.values.get(name).map_or_else(undefined, |&value| Ok(value));
        }
        let constant = if self.cursor.eat("unset") {
            ValueData::Unset(self.in_parentheses(|this| this.cursor.attribute("a type"))?)
        } else if self.cursor.eat("mask") {
            match self
                .in_parentheses(|this| this.list(|this| this.cursor.integer("64 bits").map(i64::cast_unsigned)))?[..]
            {
                [word] => ValueData::Mask(Mask([word; 4])),
                [a, b, c, d] => ValueData::Mask(Mask([a, b, c, d])),
                _ => return self.cursor.error(mark, Code::Syntax, "a mask has one word, or four".to_owned()),
            }
        } else {
            ValueData::Scalar(self.cursor.integer("a value")?)
        };
        Ok(self.pool.constant(constant))
    }

    fn definition(&mut self) -> Result<Definition<'a>, Error> {
        Ok(Definition { mark: self.cursor.mark(), name: self.cursor.name('%', "a value's name")? })
    }

    fn define(&mut self, Definition { name, mark }: Definition<'a>, ty: Type) -> Result<Value, Error> {
        let value = self.pool.computed(ty);
        if self.values.insert(name, value).is_some() {
            return self.cursor.error(mark, Code::Invalid, format!("{name} is defined twice"));
        }
        self.scope.push(name);
        Ok(value)
    }

    fn close_scope(&mut self, outer: usize) {
        for name in self.scope.drain(outer..) {
            self.values.remove(name);
        }
    }

    fn in_parentheses<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        self.cursor.expect("(")?;
        let value = inside(self)?;
        self.cursor.expect(")").map(|()| value)
    }

    /// One or more items, with commas between them.
    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let mut items = vec![item(self)?];
        while self.cursor.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }
}
