export { JournalTab as default } from "@/notes/journal-tab";
