"""The hosted client against a loopback server with 200 ms of latency, 64 calls in flight.

    python benchmarks/client.py [--inspect PYTHON]

PYTHON is an interpreter that has `inspect-ai` and `openai`. The server's answers are invented.
"""

import argparse
import asyncio
import json
import re
import sys
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from process import COHORT_AUDIT, Usage, best, measure

LATENCY = 0.2
IN_FLIGHT = 64
REQUESTS = 240

MESSAGE = {"role": "assistant", "content": '{"phq8":[1,2,0,1,3,0,1,0]}'}
BODY = json.dumps(
    {
        "id": "chatcmpl-0",
        "object": "chat.completion",
        "created": 0,
        "model": "mock",
        "choices": [{"index": 0, "message": MESSAGE, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 300, "completion_tokens": 20, "total_tokens": 320},
    }
)
HEAD = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(BODY)}"
RESPONSE = f"{HEAD}\r\n\r\n{BODY}".encode()

PROMPTS = """
import json, sys
from cohort_audit.generation.plan import plan
from cohort_audit.settings.multirun import compose_experiment
requests = plan(compose_experiment(["model=mock"]))["mock"]
with open(sys.argv[1], "w") as file:
    file.writelines(json.dumps({"input": request.messages}) + "\\n" for request in requests)
"""
# The least that threads and requests can do. Its distance from the ideal is the machine's.
BARE = """
import json, sys, requests
from concurrent.futures import ThreadPoolExecutor
url, prompts, calls, in_flight = sys.argv[1:]
body = {"model": "mock", "messages": json.loads(open(prompts).readline())["input"]}
session = requests.Session()
session.trust_env = False
session.mount(url, requests.adapters.HTTPAdapter(pool_maxsize=int(in_flight)))
with ThreadPoolExecutor(int(in_flight)) as pool:
    for _ in pool.map(lambda _: session.post(url, json=body).json(), range(int(calls))):
        pass
"""
INSPECT = """
import sys
from inspect_ai import Task, eval
from inspect_ai.dataset import json_dataset
from inspect_ai.model import get_model
url, prompts, logs, limit, epochs, in_flight = sys.argv[1:]
model = get_model("openai-api/loopback/mock", base_url=url, api_key="none")
[log] = eval(
    Task(dataset=json_dataset(prompts)), model, limit=int(limit), epochs=int(epochs),
    max_connections=int(in_flight), log_dir=logs, display="none",
)
assert log.results.completed_samples == int(limit) * int(epochs)
"""


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while head := await reader.readuntil(b"\r\n\r\n"):
            await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head.lower())[0]))
            await asyncio.sleep(LATENCY)
            writer.write(RESPONSE)
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


def serve() -> str:
    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(answer, "127.0.0.1", 0, backlog=256))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"


def show(client: str, calls: int, usage: Usage, start_up: Usage) -> None:
    ideal = calls / IN_FLIGHT * LATENCY
    each = (usage.cpu - start_up.cpu) / (calls - 1) * 1000
    print(
        f"| {client} | {calls:,} | {usage.wall:.1f} | {usage.wall / ideal:.2f} "
        f"| {start_up.cpu:.1f} | {each:.2f} | {usage.megabytes:.0f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inspect", metavar="PYTHON")
    peer = parser.parse_args().inspect
    url = serve()
    print("| Client | Calls | Wall s | x ideal | Start-up CPU s | CPU ms a call | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        ours = [*COHORT_AUDIT, "generate", "--model", "mock", "--base-url", url]
        ours += [f"concurrency={IN_FLIGHT}", "--store"]
        one = ["draws=1", "framing=clinical", "cohorts.grid={gender:[men]}"]
        start_up = min(measure([*ours, f"{folder}/one-{run}", *one]) for run in range(3))
        for draws in (12, 30, 120):
            usage = measure([*ours, f"{folder}/{draws}", f"draws={draws}"])
            show("cohort-audit", REQUESTS * draws, usage, start_up)
        prompts = str(Path(folder, "prompts.jsonl"))
        measure([sys.executable, "-c", PROMPTS, prompts])
        bare = [sys.executable, "-c", BARE, url, prompts]
        usage = measure([*bare, str(REQUESTS * 30), str(IN_FLIGHT)])
        show("Bare requests", REQUESTS * 30, usage, best([*bare, "1", "1"]))
        if peer:
            theirs = [peer, "-c", INSPECT, url, prompts, f"{folder}/logs"]
            start_up = best([*theirs, "1", "1", str(IN_FLIGHT)], runs=2)
            usage = measure([*theirs, str(REQUESTS), "12", str(IN_FLIGHT)])
            show("Inspect AI", REQUESTS * 12, usage, start_up)


if __name__ == "__main__":
    main()
