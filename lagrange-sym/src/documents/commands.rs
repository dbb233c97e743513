//! What the commands of LaTeX and its usual packages come to.

use super::pieces::{Piece, Rest, spelled, split};
use super::transcript::Transcript;
use crate::Span;
use crate::builtin::Function;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Takes so many arguments, and stands for this.
    Pattern(usize, &'static str),
    /// Takes words as its argument.
    Words,
    /// Stands for a word between two equations.
    Join,
    /// Stands for a word that begins a condition.
    Condition,
    /// A relation that cannot be judged.
    Unchecked,
}

pub fn role(command: &str) -> Option<Role> {
    use Role::Pattern;
    Some(match command.strip_prefix('\\')? {
        "nonumber" | "notag" | "displaystyle" | "textstyle" | "scriptstyle" | "limits" | "nolimits" | "qedhere"
        | "displaybreak" | "allowbreak" | "strut" | "mathstrut" | "protect" | "relax" | "hfill" | "middle" | "big"
        | "Big" | "bigg" | "Bigg" | "bigl" | "Bigl" | "biggl" | "Biggl" | "bigr" | "Bigr" | "biggr" | "Biggr"
        | "bigm" | "Bigm" | "xspace" | "else" | "fi" | "small" | "large" | "Large" | "footnotesize" | "checkmark"
        | "pause" | "vdots" | "/" => Pattern(0, ""),
        ">" | "medspace" | "thickspace" | "enskip" | "space" => Pattern(0, "\\;"),
        "label" | "tag" | "vspace" | "phantom" | "hphantom" | "vphantom" | "color" | "footnote" | "index" | "eqref"
        | "ref" => Pattern(1, ""),
        "hspace" | "mspace" => Pattern(1, "\\quad"),
        "cancel" | "bcancel" | "xcancel" | "boxed" | "Aboxed" | "ensuremath" | "mathrel" | "mathbin" | "mathop"
        | "smash" | "mathnormal" | "lefteqn" | "shoveleft" | "shoveright" | "mathclap" | "bbox" | "alert" => {
            Pattern(1, "#1")
        }
        "textcolor" | "mathcolor" | "cancelto" | "overset" | "underset" | "stackrel" => Pattern(2, "#2"),
        "vb" | "va" | "pmb" | "overrightarrow" | "mathsf" | "symbf" | "bold" | "mathbfit" => Pattern(1, "\\mathbf{#1}"),
        "hat" | "widehat" | "vu" => Pattern(1, "#1_{hat}"),
        "bar" | "overline" => Pattern(1, "#1_{bar}"),
        "tilde" | "widetilde" => Pattern(1, "#1_{tilde}"),
        "hbar" => Pattern(0, "h_{bar}"),
        "imath" => Pattern(0, "i"),
        "jmath" => Pattern(0, "j"),
        "top" | "intercal" => Pattern(0, "T"),
        "abs" | "vqty" | "norm" | "absolutevalue" => Pattern(1, "{|#1|}"),
        "pqty" | "bqty" | "Bqty" => Pattern(1, "(#1)"),
        "flatfrac" | "nicefrac" | "sfrac" => Pattern(2, "\\frac{#1}{#2}"),
        "pb" | "poissonbracket" => Pattern(2, "\\{#1,#2\\}"),
        "order" => Pattern(1, "O(#1)"),
        "cross" | "cp" | "wedge" => Pattern(0, "\\times"),
        "vdot" | "cdotp" => Pattern(0, "\\cdot"),
        "lbrack" => Pattern(0, "["),
        "rbrack" => Pattern(0, "]"),
        "coloneqq" | "coloneq" | "eqqcolon" | "triangleq" | "doteq" | "defeq" => Pattern(0, "\\equiv"),
        "cong" | "approxeq" => Pattern(0, "\\approx"),
        "qc" | "qcomma" => Pattern(0, ","),
        "Rightarrow" | "implies" | "Longrightarrow" | "iff" | "Leftrightarrow" | "Longleftrightarrow" | "therefore"
        | "because" | "rightarrow" | "longrightarrow" | "to" | "leadsto" | "leftrightarrow" => Pattern(0, ";"),
        "xrightarrow" | "xRightarrow" => Pattern(1, ";"),
        "text" | "textrm" | "textit" | "textbf" | "textnormal" | "textup" | "mbox" | "hbox" | "qq" | "qqtext"
        | "emph" => Role::Words,
        "qand" | "qor" | "qthen" | "qsince" | "qlet" | "qusing" => Role::Join,
        "qif" | "qfor" | "qunless" | "qassume" | "qgiven" | "forall" => Role::Condition,
        "propto" | "sim" | "ne" | "neq" | "ll" | "gg" | "in" | "lesssim" | "gtrsim" => Role::Unchecked,
        _ => return None,
    })
}

/// What a group means that begins with this change of font.
pub fn font(command: &str) -> Option<&'static str> {
    Some(match command {
        "\\bf" | "\\boldmath" | "\\sf" => "\\mathbf{#1}",
        "\\cal" => "\\mathcal{#1}",
        _ => return None,
    })
}

#[rustfmt::skip]
const RELATIONS: &[&str] = &[
    "=", "<", ">", "≈", "≤", "≥", "≡", "\\approx", "\\simeq", "\\equiv", "\\le", "\\leq", "\\leqslant", "\\ge", "\\geq",
    "\\geqslant", "\\lt", "\\gt",
];

pub fn is_relation(word: &str) -> bool {
    RELATIONS.contains(&word)
}

/// Whether a formula goes on after this, and a row that begins with it belongs to the one before.
pub fn continues(word: &str) -> bool {
    is_relation(word) || ["+", "-", "−", "/", "\\pm", "\\mp", "\\cdot", "\\times"].contains(&word)
}

fn is_d(piece: &Piece) -> bool {
    matches!(piece.word(), "d" | "\\dd" | "\\d" | "\\differential")
}

/// What follows a leading `d`, in whatever type that is set.
fn after_d(pieces: &[Piece]) -> Option<&[Piece]> {
    let mut rest = Rest(pieces);
    let is_upright = ["\\mathrm", "\\text", "\\operatorname", "\\textrm"].iter().any(|font| rest.eat(font));
    let letter =
        rest.argument().filter(|_| is_upright || !Rest(pieces).at("{") || spelled(pieces).starts_with("{\\rm"))?;
    let mut letters = letter.iter().filter(|piece| !piece.is_blank() && !piece.is("\\rm"));
    (letters.next().is_some_and(is_d) && letters.next().is_none()).then_some(rest.0)
}

impl Transcript {
    /// Those that take their arguments in ways of their own. `None` if one is missing.
    pub fn command(&mut self, piece: &Piece, rest: &mut Rest) -> Option<()> {
        let (span, before) = (piece.span, *rest);
        let whole = |rest: &Rest| Transcript::since(piece, before, *rest);
        match piece.word().strip_prefix('\\').unwrap_or("") {
            "frac" | "dfrac" | "tfrac" | "cfrac" => {
                let (above, below) = (rest.argument()?, rest.argument()?);
                self.fraction(whole(rest), above, below);
            }
            "sqrt" | "dot" | "ddot" | "dddot" | "vec" | "mathbf" | "boldsymbol" | "bm" | "mathcal" | "mathscr" => {
                self.put(&piece.text, span);
                rest.between("[", "]").into_iter().for_each(|degree| self.fill("[#1]", span, &[degree]));
                let argument = command_or_argument(rest)?;
                self.braced(whole(rest), argument);
            }
            // Under one letter it marks a vector, and under more a result.
            "underline" | "uline" | "doubleunderline" => {
                let inner = rest.argument()?;
                let is_letter = inner.iter().filter(|piece| !piece.is_blank()).count() == 1
                    && spelled(inner).contains(char::is_alphabetic);
                self.fill(if is_letter { "\\mathbf{#1}" } else { "#1" }, whole(rest), &[inner]);
            }
            "underbrace" | "overbrace" | "underbracket" | "overbracket" => {
                self.all(rest.argument()?);
                let mark = if piece.text.starts_with("\\under") { "_" } else { "^" };
                rest.eat(mark).then(|| command_or_argument(rest));
            }
            "qty" | "quantity" => match rest.group() {
                Some(_) if rest.0.first().is_some_and(|unit| unit.is("{")) => self.fault(span, "numbers have no units"),
                Some(inner) => self.fill("(#1)", whole(rest), &[inner]),
                None => {}
            },
            "dd" | "d" | "differential" => {
                let order = rest.between("[", "]");
                self.fill(if order.is_some() { "d^{#1}" } else { "d" }, span, &[order.unwrap_or_default()]);
            }
            "dv" | "derivative" | "odv" => self.derivative(piece, "d", rest)?,
            "pdv" | "partialderivative" => self.derivative(piece, "\\partial ", rest)?,
            "partial" if let Some((by, of)) = short_derivative(rest) => {
                self.fill("\\frac{\\partial #1}{\\partial #2}", whole(rest), &[of, by])
            }
            "eval" | "evaluated" => {
                let inner = rest.group().or_else(|| rest.between("(", "|")).or_else(|| rest.between("[", "|"))?;
                self.fill("{(#1)}", span, &[inner]);
                self.evaluated(span, rest.eat("_").then(|| rest.argument())??);
            }
            name @ ("mqty" | "pmqty" | "bmqty" | "vmqty" | "mdet") => {
                let is_determinant = matches!(name, "vmqty" | "mdet") || rest.at("|");
                let cells = rest.group().or_else(|| rest.between("(", ")")).or_else(|| rest.between("[", "]"));
                self.matrix(span, cells.or_else(|| rest.eat("|").then(|| rest.until("\\left", "|"))?)?, is_determinant);
            }
            "dots" | "ldots" | "cdots" | "dotsb" => {
                self.put(if self.text.trim_end().ends_with(['+', '-']) { "O()" } else { " " }, span)
            }
            "int" | "oint" | "iint" | "iiint" => self.fault(span, "integrals are not read"),
            "nabla" | "grad" | "curl" => self.fault(span, "write out the derivatives that `∇` stands for"),
            "sum" | "prod" => self.fault(span, "sums and products over an index are not read"),
            name if Function::named(name).is_some_and(Function::is_elementary) => {
                self.put(&piece.text, span);
                let mut ahead = *rest;
                if let Some(power) = ahead.between("[", "]").filter(|power| spelled(power).parse::<i8>().is_ok()) {
                    self.fill("^{#1}", span, &[power]);
                    *rest = ahead;
                }
            }
            "mathrm" | "operatorname" => {
                let letters = rest.argument()?;
                self.upright(piece, letters, rest);
            }
            _ => self.put(&piece.text, span),
        }
        Some(())
    }

    /// `đ` marks the `d` of a derivative that is not by `t`.
    pub fn fraction(&mut self, span: Span, above: &[Piece], below: &[Piece]) {
        match after_d(above).zip(after_d(below).filter(|by| Rest(by).peek().is_some())) {
            Some((of, by)) if !is_time(by) => self.fill("\\frac{đ #1}{đ #2}", span, &[of, by]),
            _ => {
                self.put("\\frac", span);
                self.braced(span, above);
                self.braced(span, below);
            }
        }
    }

    /// `\dv{x}`, `\dv[2]{f}{x}` and `\pdv{f}{x}{y}` of the package `physics`.
    fn derivative(&mut self, command: &Piece, d: &str, rest: &mut Rest) -> Option<()> {
        let before = *rest;
        rest.eat("*");
        let order = rest.between("[", "]").map_or(String::new(), |order| format!("^{{{}}}", spelled(order).trim()));
        order.chars().all(|c| c.is_ascii_digit() || "^{}".contains(c)).then_some(())?;
        let mut parts = vec![rest.argument()?];
        parts.extend(std::iter::from_fn(|| rest.group()).take(if d == "d" { 1 } else { 2 }));
        if let [of, by] = parts[..] {
            parts = [vec![of], split(by, ",")].concat();
        }
        let d = if d == "d" && !is_time(parts[parts.len() - 1]) { "đ " } else { d };
        let of = if parts[0].iter().any(|piece| continues(piece.word())) || parts[0].len() > 1 { "(#1)" } else { "#1" };
        let pattern = match parts.len() {
            1 => format!("\\frac{{{d}{order}}}{{{d}#1{order}}}"),
            2 => format!("\\frac{{{d}{order}{of}}}{{{d}#2{order}}}"),
            3 => format!("\\frac{{{d}^2{of}}}{{{d}#2{d}#3}}"),
            _ => return None,
        };
        self.fill(&pattern, Transcript::since(command, before, *rest), &parts);
        Some(())
    }
}

/// Takes the `x` and the `f` of `\partial_x f`. Before a further factor it is not clear how far that reaches.
fn short_derivative<'a>(rest: &mut Rest<'a>) -> Option<(&'a [Piece], &'a [Piece])> {
    let mut ahead = *rest;
    let (by, from) = (ahead.eat("_").then(|| command_or_argument(&mut ahead))??, ahead.0);
    command_or_argument(&mut ahead)?;
    ahead.eat("_").then(|| command_or_argument(&mut ahead));
    let next = ahead.0.iter().map(Piece::word).find(|word| !["", "\\,"].contains(word));
    let ends = |word: &str| {
        continues(word) || [")", "]", ",", ".", "&", "\\\\", "\\right", "\\quad", "\\qquad"].contains(&word)
    };
    let is_whole = next.is_none_or(|word| ends(word) || word == "\\partial") && !Rest(from).at("\\partial");
    *rest = is_whole.then_some(ahead)?;
    Some((by, &from[..from.len() - rest.0.len()]))
}

fn is_time(by: &[Piece]) -> bool {
    let text = spelled(by).replace(['{', '}', ' '], "");
    text == "t" || text.starts_with("t^")
}

/// An argument, which may be a command with one of its own, as in `\dot\mathbf{r}`.
pub fn command_or_argument<'a>(rest: &mut Rest<'a>) -> Option<&'a [Piece]> {
    let (before, argument) = (*rest, rest.argument()?);
    let takes_one = |word: &str| {
        word.starts_with("\\math") || ["\\vec", "\\bm"].contains(&word) || matches!(role(word), Some(Role::Words))
    };
    if before.peek().is_some_and(|first| takes_one(first.word())) {
        rest.argument()?;
        return Some(&before.0[..before.0.len() - rest.0.len()]);
    }
    Some(argument)
}
