//! Installs the Python package as a user would, into an environment of its own, and runs its tests there.

mod common;

use common::{has, root, shell};
use std::path::Path;

#[test]
fn the_python_package_passes_its_tests() {
    let environment = Path::new(env!("CARGO_TARGET_TMPDIR")).join("python");
    let (root, bin) = (root(), environment.join("bin"));
    let (place, bin, tests) = (environment.display(), bin.display(), root.join("lagrange-python/tests"));
    let tests = tests.display();
    if !has("Python 3.10 or later", "python3 -c 'import sys; assert sys.version_info >= (3, 10)'")
        || !has(
            "Python's `venv`, and the packages in lagrange-python/tests/requirements.txt",
            &format!("python3 -m venv '{place}' && '{bin}/pip' install --quiet -r '{tests}/requirements.txt'"),
        )
    {
        return;
    }
    let pip = format!("PATH='{bin}':\"$PATH\" MATURIN_PEP517_ARGS='--profile dev' pip");
    shell(&root, &format!("{pip} install --quiet --no-build-isolation --no-deps --force-reinstall ."));
    shell(&environment, &format!("PATH='{bin}':\"$PATH\" pytest --quiet -p no:cacheprovider '{tests}'"));
}
