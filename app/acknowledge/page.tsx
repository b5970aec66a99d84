export { Acknowledge as default } from "@/components/escalation/acknowledge";
