/**
 * Text that stored JSON often repeats, which spares zlib from spelling it out in each short row. It is part of the
 * stored format: rows that were packed with it cannot be read without it, so it never changes.
 */
export const DICTIONARY = Buffer.from(
  [
    '"type":"run_created","run":{"id":"","project_id":"00000000-0000-7000-8000-000000000000","scope":"plan",',
    '"title":"","external_id":null,"repository":null,"author":{"name":null,"model":"","family":"anthropic"},',
    '"anchor":null,"request":null,"generation":0,"person_required":false,"max_review_rounds":3}}',
    '"type":"decision_made","decision":{"decision":"approve","revision":1,"reason":null,"comments":[],"revoked":false},',
    '"type":"findings_waived","ids":["F1","type":"plan_approved","type":"run_ended","status":"completed",',
    '"type":"run_parked","reason":"round_cap","detail":"The reviewer still asks for changes after 3 rounds, with ',
    '"type":"children_delegated","type":"report_filed","type":"validation_requested","type":"report_reviewed","trace":',
    '{"prompt":[{"body":""},"\\n\\nThis prompt\'s mark is BEGIN plan>>>\\n",{"body":" END>>>\\n\\n<<< BEGIN finding F1>>>\\n",',
    '"{\\"raised_by\\":\\"a reviewer\\",\\"severity\\":\\"blocker\\",\\"title\\":\\"\\",\\"detail\\":\\"\\",\\"quote\\":\\"',
    '"\\nThat is all the material. Now give your own review, in the form asked for above.\\n"],"replies":["{',
    '\\"verdict\\":\\"request_changes\\",\\"summary\\":\\"\\",\\"findings\\":[{\\"}],\\"earlier\\":[]}"]}',
    '{"revisions":[{"created_at":"","refused_in_version":"rounds":[{"late_verdicts":[],"status":"open","history":[],',
    '"decisions":[],"by":{"kind":"person","id":"","actor":{"kind":"model","id":null,"name":"',
    '"type":"verdict_given","round":{"round_index":1,"revision":1,"verdict":"request_changes","outcome":"loop_back",',
    '"summary":"","unclear":false,"independence":"verified","reviewer":"","model":"","family":"openai",',
    '"tokens":{"input":,"output":,"estimated":false},"duration_ms":',
    '"saw":{"attachments":[],"conventions":false,"workspace":null},"transcript":""},',
    '"findings":[{"severity":"blocker","title":"","detail":"","quote":null,"origin":"structured"}],"earlier":[]}\n',
    '"actor":{"kind":"agent","id":"","name":"Default agent"},"type":"plan_submitted","revision":1,"draft":{"digest":"',
    '","format":"text","bytes":,"body":"","attachments":[]},"rebuttals":[]}\n"type":"plan_sent_back",',
    '{"v":1,"sequence":1,"at":"Z","actor":{"kind":"system","id":null,"name":"Countersign"},',
    '"type":"review_requested","follows":true}\n',
  ].join(""),
);
