# It answers one call at a time unless OLLAMA_NUM_PARALLEL says otherwise.
name: ollama
base_url: http://127.0.0.1:11434/v1
