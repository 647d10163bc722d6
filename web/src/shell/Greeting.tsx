import type { ReactNode } from "react";
import flame from "../flame.svg";

export const Greeting = ({ title, children }: { title: string; children: ReactNode }) => (
  <div className="greeting">
    <img src={flame} alt="" />
    <h2>{title}</h2>
    {children}
  </div>
);
