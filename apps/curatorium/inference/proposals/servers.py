"""Ready profiles for the common servers. Models and prices change too often to be listed."""

from dataclasses import dataclass

from curatorium.core.translation import Message


@dataclass(frozen=True)
class Server:
    name: str
    base_url: str
    hint: str
    model: str = ""
    concurrency: int | None = None
    timeout: int | None = None


_HOSTED = Message("Give a key, a model that takes images, and the prices from its price list.")
# On a CPU these answer one request at a time, and slowly.
_DESKTOP = {"concurrency": 1, "timeout": 600}
SERVERS = {
    "ollama": Server(
        "Ollama",
        "http://localhost:11434/v1",
        Message("Start it with OLLAMA_CONTEXT_LENGTH=16384, or it cuts long prompts short."),
        "",
        **_DESKTOP,
    ),
    "llama.cpp": Server(
        "llama.cpp",
        "http://localhost:8080/v1",
        Message("For images, start llama-server with --mmproj."),
        "",
        **_DESKTOP,
    ),
    "lm-studio": Server(
        "LM Studio", "http://localhost:1234/v1", Message("Start its server first."), "", **_DESKTOP
    ),
    "vllm": Server(
        "vLLM",
        "http://localhost:8001/v1",
        Message("Start it with --port 8001, since 8000 is Curatorium’s."),
        "",
        32,
    ),
    "compose": Server(
        Message("CulturalPangea under Compose"),
        "http://vllm:8001/v1",
        Message("Start it with “docker compose --profile vllm up”."),
        "CulturalPangea-7B",
        32,
    ),
    "openai": Server("OpenAI", "https://api.openai.com/v1", _HOSTED),
    "gemini": Server("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", _HOSTED),
    "anthropic": Server("Anthropic", "https://api.anthropic.com/v1", _HOSTED),
    "mistral": Server("Mistral", "https://api.mistral.ai/v1", _HOSTED),
    "openrouter": Server("OpenRouter", "https://openrouter.ai/api/v1", _HOSTED),
}
