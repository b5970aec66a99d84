import type {
  LanguageModelV3,
  LanguageModelV3GenerateResult,
  LanguageModelV3Prompt,
  LanguageModelV3Usage,
} from "@ai-sdk/provider";
import type { Variables } from "@/local/data-folder";
import { isBadRequest, mayRefuseSchema, outageOf } from "./api-errors";
import { type Backend, jsonSchemaOf, kindFromText, ModelFailure, type Reply, type Usage } from "./backend";
import { VENDORS, type Vendor } from "./vendors";
import type { Measure } from "./whole-prompt";

/** The parts of the vendors' answers that the AI SDK does not pass on. */
type RawAnswer = {
  status?: string;
  error?: { message?: string } | null;
  modelVersion?: string;
  promptFeedback?: { blockReason?: string };
  choices?: { message?: { refusal?: string | null } }[];
  output?: { content?: { refusal?: string }[] | null }[];
};

function refusalIn(raw: RawAnswer): string | undefined {
  const part = raw.output?.flatMap(({ content }) => content ?? []).find(({ refusal }) => refusal);
  return part?.refusal || raw.choices?.[0]?.message?.refusal || raw.promptFeedback?.blockReason;
}

const usageOf = ({ inputTokens, outputTokens }: LanguageModelV3Usage): Usage => ({
  input: inputTokens.total,
  output: outputTokens.total,
});

const asMessages = (text: string): LanguageModelV3Prompt => [
  { role: "user", content: [{ type: "text", text }] },
];

/** Looks at how the reply ended before anyone reads it: half a review may look like a whole one. */
export function replyOf(
  { content, finishReason, usage, response }: LanguageModelV3GenerateResult,
  asked: string,
  mayCallTools = false,
): Reply {
  const raw = (response?.body ?? {}) as RawAnswer;
  if (raw.error?.message)
    throw new ModelFailure(kindFromText(raw.error.message) ?? "passing", raw.error.message);
  const spent = {
    text: content.map((part) => (part.type === "text" ? part.text : "")).join(""),
    model: response?.modelId || raw.modelVersion || asked,
    usage: usageOf(usage),
  };
  const { unified, raw: stated } = finishReason;
  const refusal = refusalIn(raw) ?? (unified === "content-filter" ? (stated ?? unified) : undefined);
  if (refusal) throw new ModelFailure("passing", `the model refused to answer: ${refusal}`, { spent });
  if (stated === "model_context_window_exceeded") {
    throw new ModelFailure("too_long", "the prompt left no room for a reply", { spent });
  }
  // Compatible servers have their own words for a normal end, or none.
  const ended =
    unified === "stop" ||
    (mayCallTools && unified === "tool-calls") ||
    (unified === "other" && /^(?:|eos\w*|end\w*|stop\w*)$/i.test(stated ?? ""));
  if (ended && (raw.status ?? "completed") === "completed") return spent;
  throw new ModelFailure("passing", `the reply was cut off (${stated ?? raw.status ?? unified})`, { spent });
}

export type LoadModel = () => Promise<LanguageModelV3>;

export function lazyModel(vendor: Vendor, modelId: string, variables: Variables): LoadModel {
  let loading: Promise<LanguageModelV3> | undefined;
  return () => {
    loading ??= import("./http").then(({ createFetch }) =>
      vendor.load(modelId, variables, createFetch(variables)),
    );
    return loading;
  };
}

/** Calls the provider's model directly: `generateText` adds tools, steps and telemetry that a review has no use for. */
export function apiBackend(vendor: Vendor, modelId: string, load: LoadModel): Backend {
  let takesSchema = true;

  return async ({ prompt, schema }, abortSignal) => {
    const model = await load();
    const generate = (withSchema: boolean) =>
      model.doGenerate({
        prompt: asMessages(prompt),
        responseFormat: withSchema
          ? { type: "json", name: "answer", schema: jsonSchemaOf(schema) }
          : undefined,
        providerOptions: vendor.options,
        abortSignal,
      });

    async function negotiate() {
      if (!takesSchema) return generate(false);
      try {
        return await generate(true);
      } catch (error) {
        if (!mayRefuseSchema(error, vendor === VENDORS.compatible)) throw error;
        // The prompt describes the shape too.
        const result = await generate(false);
        takesSchema = false;
        return result;
      }
    }

    try {
      return replyOf(await negotiate(), modelId);
    } catch (error) {
      throw outageOf(error);
    }
  };
}

/** The least that OpenAI's Responses API allows. */
const SHORTEST_REPLY = 16;

export function apiMeasure(vendor: Vendor, load: LoadModel): Measure {
  return async (text, abortSignal) => {
    const model = await load();
    const generate = async (maxOutputTokens?: number) =>
      model.doGenerate({
        prompt: asMessages(text),
        maxOutputTokens,
        providerOptions: vendor.options,
        abortSignal,
      });
    return (
      generate(SHORTEST_REPLY)
        // Some reasoning models refuse the limit.
        .catch((error) => (isBadRequest(error) ? generate() : Promise.reject(error)))
        .then(
          ({ usage }) => usageOf(usage),
          (error) => Promise.reject(outageOf(error)),
        )
    );
  };
}
