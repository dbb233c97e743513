//! Greek letters and their ASCII names.

#[rustfmt::skip]
const LETTERS: [(char, &str); 37] = [
    ('α', "alpha"), ('β', "beta"), ('γ', "gamma"), ('δ', "delta"), ('ε', "epsilon"), ('ζ', "zeta"), ('η', "eta"),
    ('θ', "theta"), ('ι', "iota"), ('κ', "kappa"), ('λ', "lambda"), ('μ', "mu"), ('ν', "nu"), ('ξ', "xi"), ('π', "pi"),
    ('ρ', "rho"), ('σ', "sigma"), ('τ', "tau"), ('υ', "upsilon"), ('φ', "phi"), ('χ', "chi"), ('ψ', "psi"),
    ('ω', "omega"), ('Γ', "Gamma"), ('Δ', "Delta"), ('Θ', "Theta"), ('Λ', "Lambda"), ('Ξ', "Xi"), ('Π', "Pi"),
    ('Σ', "Sigma"), ('Υ', "Upsilon"), ('Φ', "Phi"), ('Ψ', "Psi"), ('Ω', "Omega"),
    // Compatibility decomposition maps the other variants, but not these.
    ('ɸ', "phi"), ('ς', "sigma"),
    // A letter of its own, and never the number.
    ('ϖ', "varpi"),
];

pub fn name(letter: char) -> Option<&'static str> {
    LETTERS.iter().find(|entry| entry.0 == letter).map(|entry| entry.1)
}

/// The letter whose change this is: `E` for `DeltaE`.
pub fn after_delta(name: &str) -> Option<&str> {
    name.strip_prefix("Delta")
        .filter(|rest| rest.chars().count() == 1 && rest.chars().all(char::is_alphabetic) || letter(rest).is_some())
}

pub fn letter(name: &str) -> Option<char> {
    LETTERS.iter().find(|entry| entry.1 == name).map(|entry| entry.0)
}

/// What Mathematica writes as `\[Theta]`, `\[CapitalOmega]` or `\[CurlyPhi]`.
pub fn escaped(name: &str) -> Option<char> {
    match name {
        "CurlyPhi" => Some('ϕ'),
        "CurlyTheta" => Some('ϑ'),
        "CurlyEpsilon" => Some('ϵ'),
        "ScriptL" => Some('ℓ'),
        "ScriptCapitalL" => Some('ℒ'),
        "ExponentialE" => Some('ℯ'),
        _ => name.strip_prefix("Capital").map_or_else(|| letter(&name.to_lowercase()), letter),
    }
}
