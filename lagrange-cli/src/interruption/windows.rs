//! Waits for Ctrl-C and Ctrl-Break.

/// Windows gives this to a process that Ctrl-C ends.
const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;

/// If `react` returns, the process ends as it would without a handler.
pub fn on_first(react: impl FnOnce() + Send + 'static) {
    let mut react = Some(react);
    let handler = move || {
        react.take().into_iter().for_each(|react| react());
        std::process::exit(STATUS_CONTROL_C_EXIT.cast_signed());
    };
    // Without a handler Ctrl-C still ends the process, so failing to set one is no error.
    ctrlc::set_handler(handler).ok();
}
