export type AlarmJob = { item_id: string };
