# Two providers that prr has no code for. From the top of this repository:
#
#   prr run review --config examples/providers/config.yaml --provider llm,local
providers:
  # Any program that reads a prompt on stdin and answers on stdout.
  llm:
    type: command
    command: [examples/providers/llm.sh]
    access: [none] # it sees the prompt and nothing else
    model: gpt-5.5
    api-key-env: OPENAI_API_KEY # every other provider's key is kept from it

  # Any server that speaks OpenAI's Chat Completions, such as llama.cpp or vLLM.
  local:
    type: openai
    base-url: http://127.0.0.1:8080/v1
    model: qwen3
    max-prompt: 60000 # bytes; larger subjects are split to fit the server's context
    price: {input: 0, output: 0}
