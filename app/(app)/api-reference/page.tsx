export { ReferencePage as default } from "@/components/reference/reference-page";
