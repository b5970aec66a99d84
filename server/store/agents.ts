export type AgentJob = { run_id: string; trace: number };
