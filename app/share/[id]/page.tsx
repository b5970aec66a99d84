export { SharedRun as default } from "@/components/share/shared-run";
