# Nothing is sent, so each host applies its own defaults. A local model samples at temperature 1.
default: {}
