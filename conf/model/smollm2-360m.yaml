smollm2-360m:
  id: HuggingFaceTB/SmolLM2-360M-Instruct
  local:
    revision: a10cc1512eabd3dde888204e902eca88bddb4951
    # Its chat template reads neither.
    date: null
    thinking: null
