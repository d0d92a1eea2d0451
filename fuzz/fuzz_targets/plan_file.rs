#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| broodbook_fuzz::plan_file(bytes));
