//! No text may make the parser, the derivation or the checker panic. Run it with
//! `cargo fuzz run --sanitizer none model fuzz/corpus/model examples/models examples/printed`.
#![no_main]

use lagrangian::{Model, System};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(model) = text.parse::<Model>() {
        let _ = (model.equations(), model.simulate().initial_state(), model.check_claims());
    }
});
