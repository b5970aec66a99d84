export { ChecksPage as default } from "@/components/checks/checks-page";
