//! Greek letters and their ASCII names.

#[rustfmt::skip]
const LETTERS: [(char, &str); 36] = [
    ('α', "alpha"), ('β', "beta"), ('γ', "gamma"), ('δ', "delta"), ('ε', "epsilon"), ('ζ', "zeta"), ('η', "eta"),
    ('θ', "theta"), ('ι', "iota"), ('κ', "kappa"), ('λ', "lambda"), ('μ', "mu"), ('ν', "nu"), ('ξ', "xi"), ('π', "pi"),
    ('ρ', "rho"), ('σ', "sigma"), ('τ', "tau"), ('υ', "upsilon"), ('φ', "phi"), ('χ', "chi"), ('ψ', "psi"),
    ('ω', "omega"), ('Γ', "Gamma"), ('Δ', "Delta"), ('Θ', "Theta"), ('Λ', "Lambda"), ('Ξ', "Xi"), ('Π', "Pi"),
    ('Σ', "Sigma"), ('Υ', "Upsilon"), ('Φ', "Phi"), ('Ψ', "Psi"), ('Ω', "Omega"),
    // Compatibility decomposition maps the other variants, but not these.
    ('ɸ', "phi"), ('ς', "sigma"),
];

pub fn name(letter: char) -> Option<&'static str> {
    LETTERS.iter().find(|entry| entry.0 == letter).map(|entry| entry.1)
}

pub fn letter(name: &str) -> Option<char> {
    LETTERS.iter().find(|entry| entry.1 == name).map(|entry| entry.0)
}
