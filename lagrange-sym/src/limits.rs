//! The limits on input. `docs/limits.md` lists them for users.

/// Bytes of model text, includes counted.
pub const TEXT: usize = 1 << 20;
/// Bytes of a document, with all that it inputs.
pub const DOCUMENT: usize = 8 << 20;
/// Bytes of a table of inputs or measurements.
pub const RECORD: usize = 64 << 20;
/// Equations and statements in a document.
pub const EQUATIONS: usize = 20_000;
/// The commands and characters that one call of a LaTeX macro comes to, and that a whole document does.
pub const MACRO: usize = 100_000;
pub const DOCUMENT_PIECES: usize = 20_000_000;
/// Brackets, powers, blocks, calls or includes within each other.
pub const NESTING: usize = 64;
/// Operations within each other, once functions are written out.
pub const DEPTH: usize = 192;
/// Errors that are reported at once.
pub const ERRORS: usize = 50;
pub const WORD: usize = 200;
/// Each may have as many bytes as the text.
pub const TABLES: usize = 64;
/// Members of one family, and passes of one `for` or `sum`.
pub const RANGE: usize = 10_000;
pub const COORDINATES: usize = 2_000;
pub const STATES: usize = 2_000;
pub const CONSTRAINTS: usize = 2_000;
pub const FORMS: usize = 2_000;
/// Choosing the contacts that push, and the frictions that stick, can take one solution for each.
pub const ONE_SIDED: usize = 200;
pub const FRICTIONS: usize = 200;
/// Parts of expressions that are visited while `for`, `sum` and functions are written out.
pub const EXPANSION: usize = 3_000_000;
/// Nodes of the expression graph after reading, after deriving, and after solving the constraints.
pub const NODES: usize = 3_000_000;
/// Bits of a number's numerator and denominator together.
pub const NUMBER_BITS: usize = 4_096;
/// Rows of a matrix whose determinant or inverse is taken.
pub const DETERMINANT: usize = 8;
/// The order to which a claim `near` a state is compared.
pub const ORDER: usize = 20;
/// The size of a numeric exponent.
pub const EXPONENT: i64 = 10_000;
