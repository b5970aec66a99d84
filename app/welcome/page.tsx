export { Welcome as default } from "@/components/account/welcome";
