"""What a study is: typed settings, instruments, personas and prompts."""
