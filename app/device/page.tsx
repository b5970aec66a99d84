export { DeviceLogin as default } from "@/components/account/device-login";
