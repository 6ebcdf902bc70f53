smollm2-135m:
  id: HuggingFaceTB/SmolLM2-135M-Instruct
  local:
    revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
    # Its chat template reads neither.
    date: null
    thinking: null
