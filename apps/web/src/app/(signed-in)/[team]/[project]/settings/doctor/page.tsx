export { DoctorTab as default } from "@/settings/doctor-tab";
