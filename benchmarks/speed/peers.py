"""The workload, graded by another tool in its cheapest way: one request a task, with nothing checked or saved.

python peers.py inspect|pydantic-evals FOLDER URL
"""

import json
import os
import sys
from pathlib import Path

IN_FLIGHT = 16


def leaves_of(task: dict) -> dict[str, str]:
    return {leaf["id"]: leaf["requirement"] for group in task["checkpoints"] for leaf in group["checkpoints"]}


def work_of(folder: Path, name: str) -> str:
    return "\n\n".join((folder / "run" / name / file).read_text() for file in ("final.txt", "files/report.md"))


def with_inspect(tasks: dict[str, dict], folder: Path, url: str) -> int:
    """`score` on a finished log, which is several times faster than `eval`."""
    from inspect_ai import log, model, score
    from inspect_ai.scorer import Score, mean, scorer

    settings = model.GenerateConfig(max_connections=IN_FLIGHT)
    judge = model.get_model("openai-api/scripted/judge", base_url=url, api_key="none", config=settings)

    @scorer(metrics=[mean()])
    def by_leaf():
        async def grade(state, _):
            task = tasks[state.sample_id]
            asked = "\n".join(f'<checkpoint id="{name}">{text}</checkpoint>' for name, text in leaves_of(task).items())
            reply = await judge.generate(f"{task['goal']}\n<evidence>{state.output.completion}</evidence>\n{asked}")
            scores = {one["id"]: one["score"] for one in json.loads(reply.completion)["verdicts"]}
            return Score(value=sum(scores.values()) / len(scores), metadata=scores)

        return grade

    outputs = ((name, model.ModelOutput.from_content("agent", work_of(folder, name))) for name in tasks)
    samples = [
        log.EvalSample(id=name, epoch=1, input=tasks[name]["goal"], target="", output=one) for name, one in outputs
    ]
    about = log.EvalSpec(
        task="ports",
        model="none/none",
        created="2027-01-01T00:00:00Z",
        dataset=log.EvalDataset(),
        config=log.EvalConfig(),
    )
    finished = log.EvalLog(eval=about, samples=samples, status="success")
    scored = score(finished, by_leaf(), model=judge, display="none", copy=False)
    return sum(len(sample.scores["by_leaf"].metadata) for sample in scored.samples)


def with_pydantic_evals(tasks: dict[str, dict], folder: Path, url: str) -> int:
    """Its stock `StructuredJudge`, which gives no reasons or quotes."""
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_evals import Case, Dataset
    from pydantic_evals.evaluators import StructuredJudge

    judge = OpenAIChatModel("judge", provider=OpenAIProvider(base_url=url, api_key="none"))
    suite = Dataset(name="ports", cases=[])
    for name, task in tasks.items():
        suite.cases.append(Case(name=name, inputs=name, evaluators=[StructuredJudge(leaves_of(task), model=judge)]))

    async def answer(name: str) -> str:
        return f"{tasks[name]['goal']}\n{work_of(folder, name)}"

    report = suite.evaluate_sync(answer, max_concurrency=IN_FLIGHT, progress=False)
    return sum(len(case.assertions) for case in report.cases)


if __name__ == "__main__":
    os.environ |= {"DO_NOT_TRACK": "1", "PYDANTIC_AI_NO_VERSION_CHECK": "1", "PYDANTIC_AI_NO_BANNER": "1"}
    peer, where, address = {"inspect": with_inspect, "pydantic-evals": with_pydantic_evals}[sys.argv[1]], *sys.argv[2:]
    given = {task["id"]: task for task in json.loads(Path(where, "rubrics.json").read_text())}
    if peer(given, Path(where), address) != sum(len(leaves_of(task)) for task in given.values()):
        sys.exit("some leaves got no score")
