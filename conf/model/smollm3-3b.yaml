smollm3-3b:
  id: HuggingFaceTB/SmolLM3-3B
  local:
    revision: fcdab600285a1a9288ed2b08a38e2499bb9cca79
